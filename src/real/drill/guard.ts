// The reasons not to start a drill, and not to go on with one.

import { roughly } from "../../base/words.js";
import { urgencyOf } from "../../check/judge/alerts.js";
import type { Check } from "../../mcp/probe/check.js";
import { hasSeries } from "../../prometheus/api/prometheus.js";
import { formatLabels, labelValue } from "../../prometheus/promql/labels.js";
import type { AlertWatch, WatchedAlert } from "./alert-watch.js";
import { isAlertInScope, isMatched, unlabelledSince } from "./match.js";
import type { Preflight } from "./preflight.js";
import { alertsIn } from "./stack-rules.js";

/** So many polls in a row may fail, where rules are evaluated too often to leave more room. */
const MISSED_POLLS = 3;

/** The alerts in scope that are pending or firing now, and would disturb someone. */
export function activeIn(preflight: Preflight, { alerts }: Pick<AlertWatch, "alerts">): WatchedAlert[] {
  const { options, external } = preflight;
  return alerts.filter(
    (alert) =>
      alert.endedAt === undefined &&
      isAlertInScope(preflight, alert) &&
      urgencyOf({ ...external, ...alert.labels }, options.config) !== undefined,
  );
}

/** An alert that is already on its way can neither prove nor disprove what the scenario expects of it. */
export function whyNotQuiet(preflight: Preflight, watch: AlertWatch): string | undefined {
  const { options, external, drillPlan } = preflight;
  const alert = activeIn(preflight, watch).find(({ labels }) => {
    const urgency = urgencyOf({ ...external, ...labels }, options.config);
    return drillPlan.plan.expect.some(
      (one) =>
        one.kind === "quiet" ||
        (one.kind === "told" && one.urgency === "ticket" && urgency === "page") ||
        (one.kind === "told" && one.urgency === urgency && [undefined, labels.alertname].includes(one.alert)),
    );
  });
  return alert && `${alertName(alert)} is ${alert.firedAt === undefined ? "pending" : "firing"} with no fault`;
}

export function whyUnhealthy(check: Check, what = "the upstream"): string | undefined {
  const { live, ready, contract_ok, synthetic_ok, detail } = check;
  return [live, ready, contract_ok, synthetic_ok].includes(false) ? `${what} is not healthy: ${detail}` : undefined;
}

/** A page that nobody who read the plan expects. Harm is being done, or a real incident has begun. */
export function surprisePage(preflight: Preflight, { alerts }: AlertWatch, since: number): string | undefined {
  const { options, external, drillPlan } = preflight;
  const wantsPage = drillPlan.plan.expect.some((one) => one.kind === "told" && one.urgency === "page");
  const alert = alerts.find(
    (one) =>
      (one.firedAt ?? 0) > since &&
      isMatched(preflight, one.labels) &&
      urgencyOf({ ...external, ...one.labels }, options.config) === "page" &&
      !(wantsPage && isAlertInScope(preflight, one)),
  );
  return alert && `${alertName(alert)} fired as a page that the scenario doesn't expect`;
}

/** Lifting the faults while it is only pending keeps it from anyone's pager. */
export function escapingSilence(preflight: Preflight, { alerts }: AlertWatch, since: number): string | undefined {
  const [alert] = preflight.options.silence ? unlabelledSince(preflight, alerts, since) : [];
  return alert && `${alertName(alert)} lacks a label of --match, so the silence doesn't cover it`;
}

/** A gap that is shorter than every rule's interval can hide no alert. */
export function whyBlind({ rules }: Preflight, { gaps }: AlertWatch, since: number, every: number): string | undefined {
  const shortest = Math.min(...alertsIn(rules).map(({ interval }) => interval), 60_000);
  const gap = gaps.find(({ from, to }) => to > since && to - from > Math.max(shortest, MISSED_POLLS * every));
  return gap && `${gap.source} could not be read for ${roughly(gap.to - gap.from)}: ${gap.why}`;
}

/** A condition that cannot be evaluated is no safeguard, so it counts as met. */
export async function metCondition({ options }: Preflight): Promise<string | undefined> {
  for (const query of options.abortIf) {
    try {
      if (await hasSeries(options.prometheus, query)) return `the abort condition ${query} is met`;
    } catch (error) {
      return `the abort condition ${query} could not be evaluated: ${(error as Error).message}`;
    }
  }
  return undefined;
}

export function alertName({ labels }: Pick<WatchedAlert, "labels">): string {
  const { alertname: _, ...rest } = labels;
  return labelValue(labels, "alertname") + formatLabels(rest);
}
