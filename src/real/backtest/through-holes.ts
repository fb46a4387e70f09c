import type { Period } from "../../base/period.js";
import type { BlindSpot, ReplayedAlert, Version } from "../../check/backtest/replay.js";
import { asSent } from "../../check/run/alert-relabelling.js";
import type { AlertInterval } from "../../prometheus/timeline.js";

/** These leave a rule with nothing to read, where the real one had something. */
const UNREAD = ["unread", "too_many_series", "too_many_samples"];

/**
 * The alert as Prometheus would have sent it, if at all. None begins in a hole: one that is still true afterwards
 * waits out its `for` from then.
 */
export function throughHoles(
  alert: AlertInterval,
  { config, ruleSet }: Version,
  {
    holes,
    blindSpots,
    period,
    readFrom,
  }: { holes: Period[]; blindSpots: BlindSpot[]; period: Period; readFrom: number },
): ReplayedAlert[] {
  const { holdFor, group } = ruleSet.rules[alert.rule]!;
  const interval = group.interval ?? config.intervals.evaluation;
  const own = blindSpots.filter(
    ({ alerts, reason }) => reason.kind !== "hole" && (alerts?.includes(alert.name) ?? true),
  );
  const unread = own.filter(({ reason }) => UNREAD.includes(reason.kind));
  const gaps = [...holes, ...unread].map(({ from, to }) => ({
    from: from === readFrom || from === period.from ? Number.NEGATIVE_INFINITY : from,
    to,
  }));
  let { pendingAt, firedAt = 0 } = alert;
  for (const { from, to } of gaps.sort((a, b) => a.to - b.to)) {
    // The evaluation after the last sample still saw it.
    const isInside = (at: number): boolean => at > from + interval && at <= to;
    if (isInside(pendingAt)) [pendingAt, firedAt] = [to, to + holdFor];
    else if (isInside(firedAt)) firedAt = to;
  }
  const { endedAt = period.to } = alert;
  if (firedAt !== alert.firedAt && firedAt + interval >= endedAt) return [];
  const isDoubtful = own.some(({ from, to }) => firedAt <= to && Math.max(firedAt, period.from) >= from);
  return [{ ...asSent(alert, config), pendingAt, firedAt, isDoubtful }];
}
