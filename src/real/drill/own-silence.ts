// The silence that keeps a drill's alerts from anyone's pager.
import { MINUTE } from "../../base/duration.js";
import { urgencyOf } from "../../check/judge/alerts.js";
import { expireSilence, setSilence } from "../../prometheus/api/alertmanager.js";
import type { AlertWatch } from "./alert-watch.js";
import type { DrillEvidence } from "./evidence.js";
import { activeIn } from "./guard.js";
import { isAlertInScope, isMatched } from "./match.js";
import type { Preflight } from "./preflight.js";

/** It outlasts the drill by this much, for an alert that is slow to resolve. */
const MARGIN = 15 * MINUTE;
/** A probe, a scrape and an evaluation come between a fault and its alert. */
const ALERT_LAG = 5 * MINUTE;

export interface OwnSilence {
  id: string;
  expiry: string;
}

/** Why someone would be paged because of it. */
export function whyNotSilence(preflight: Preflight, { held }: AlertWatch): string | undefined {
  const { options, rules } = preflight;
  if (!options.silence) return undefined;
  const covered = held.filter(({ labels }) => isMatched(preflight, labels)).map(({ labels }) => labels.alertname);
  const heartbeat = rules.find(({ isHeartbeat, name }) => isHeartbeat && covered.includes(name));
  return heartbeat && `the silence would cover ${heartbeat.name}, and a dead man's switch pages when that stops`;
}

/** `wait` is how long a game day may wait for its next scenario, which the silence must outlast too. */
export async function startSilence({ options, drillPlan: { plan } }: Preflight, wait: number): Promise<OwnSilence> {
  const until = Date.now() + plan.duration + wait + MARGIN;
  const id = await setSilence(options.alertmanager!, options.match, until, `The fire drill "${plan.name}"`);
  return { id, expiry: new Date(until).toISOString() };
}

/** Removes it unless that could page someone, and says which. */
export async function endSilence(
  { id, expiry }: OwnSilence,
  preflight: Preflight,
  evidence: DrillEvidence | undefined,
): Promise<string> {
  const stays = (why: string): string =>
    `The silence ${id} stays until ${expiry}, as ${why}. It hides real alerts too.`;
  if (!evidence || mayStillPage(preflight, evidence)) return stays("the fault may still set off an alert");
  return expireSilence(preflight.options.alertmanager!, id).then(
    () => `The silence ${id} has been removed.`,
    () => stays("it could not be removed"),
  );
}

/** Alertmanager learns a moment after Prometheus that an alert is over. */
export function holdsBack(
  { options }: Preflight,
  { watch, ownSilence }: Pick<DrillEvidence, "watch" | "ownSilence">,
): boolean {
  return watch.held.some(
    ({ to, silencedBy, labels }) =>
      to === undefined && silencedBy.includes(ownSilence!) && urgencyOf(labels, options.config),
  );
}

function mayStillPage(preflight: Preflight, evidence: DrillEvidence): boolean {
  const { watch, touched, aborted, start, end } = evidence;
  if (activeIn(preflight, watch).length > 0 || holdsBack(preflight, evidence)) return true;
  if (!touched.some(Boolean)) return false;
  const lifted = start + evidence.lifted;
  const sawRecovery = watch.alerts.some((alert) => isAlertInScope(preflight, alert) && (alert.endedAt ?? 0) > lifted);
  return aborted !== undefined || (!sawRecovery && end - lifted < ALERT_LAG);
}
