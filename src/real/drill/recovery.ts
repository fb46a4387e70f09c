// Between two scenarios of a game day: what the first set off must be over, or the second would be judged on it.

import { MINUTE } from "../../base/duration.js";
import { labelKey } from "../../prometheus/promql/labels.js";
import { matchRoutes } from "../../prometheus/routing/tree.js";
import type { AlertWatch } from "./alert-watch.js";
import type { DrillEvidence } from "./evidence.js";
import { activeIn, alertName } from "./guard.js";
import { isAlertInScope, isMatched } from "./match.js";
import type { Preflight } from "./preflight.js";
import { urgentIn } from "./stack-rules.js";

/** The longest window that is waited out. Alerts get twice this to end. */
export const RECOVERY = 15 * MINUTE;

/**
 * The result tells why the next scenario must still wait. `standing` are the keys of the alerts that were active before
 * the game day. Time that the next scenario's own lead will cover is not waited for.
 */
export function recoveryCheck(
  next: Preflight,
  watch: AlertWatch,
  before: DrillEvidence,
  standing: ReadonlySet<string>,
): () => string | undefined {
  const { routing, external, options, rules, drillPlan } = next;
  const urgent = urgentIn(rules);
  const lag = options.config.intervals.scrape + 2 * Math.max(0, ...urgent.map(({ interval }) => interval));
  const windows = urgent.map(({ window }) => window).filter((window) => window <= RECOVERY);
  const cleanAt = before.start + before.lifted + Math.max(0, ...windows) + lag;
  let lastActive = before.end;
  return () => {
    const active = activeIn(next, watch).find(({ labels }) => !standing.has(labelKey(labels)));
    const fired = [...before.watch.alerts, ...watch.alerts].filter(
      (alert) => alert.firedAt !== undefined && isAlertInScope(next, alert) && !standing.has(labelKey(alert.labels)),
    );
    const isHeld = watch.held.some(
      ({ to, labels }) =>
        to === undefined && isMatched(next, labels) && fired.some((one) => one.labels.alertname === labels.alertname),
    );
    if (active || isHeld) lastActive = Date.now();
    if (active) return `${alertName(active)} from the previous scenario has not ended`;
    // Until a group's next flush, Alertmanager takes an alert that returns for one that it has already sent.
    const flushes = fired.flatMap(({ labels }) =>
      routing ? matchRoutes(routing, { ...external, ...labels }).map(({ groupInterval }) => groupInterval) : [],
    );
    const readyAt = Math.max(cleanAt, lastActive + Math.max(0, ...flushes));
    const isSoon = isHeld || Date.now() + drillPlan.plan.onset < readyAt;
    return isSoon ? "the previous scenario is still in a rule's window or in Alertmanager's group" : undefined;
  };
}
