import { labelValue } from "../../prometheus/promql/labels.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { AlertInterval } from "../../prometheus/timeline.js";
import { isNeighbours, isOnlyOtherServers, isOtherServers } from "../../setup/scenario/neighbour.js";
import type { Urgency } from "../../setup/scenario/plan.js";
import type { FiredAlert } from "./check-result.js";
import type { Policy, RunRecord } from "./record.js";

export const URGENCIES = ["page", "ticket"] as const;

/** An in-scope alert that fired during a run. */
export interface JudgedAlert {
  interval: FiredAlert;
  urgency: Urgency | undefined;
  /** If the fault can't be its cause: the same rule, firing without the fault. */
  alsoFired: FiredAlert | undefined;
  /** Its firing notifications, in time order. */
  sent: RunRecord["timeline"]["notifications"];
}

export function urgencyOf(labels: Labels, policy: Policy): Urgency | undefined {
  return URGENCIES.find((urgency) =>
    Object.entries(policy[urgency].labels).every(([name, values]) => values.includes(labelValue(labels, name))),
  );
}

/** The in-scope alerts that were firing at some time between the run's start and its end. */
export function firedDuring(intervals: readonly AlertInterval[], record: RunRecord): FiredAlert[] {
  const { start, plan, outOfScope, healthyAlerts } = record;
  // An alert in another server's name tells nobody of ours. But if ours sets it off, it still breaks the quiet.
  const isOthers = ({ rule, labels }: AlertInterval): boolean =>
    plan.control
      ? isOnlyOtherServers(labels, plan) &&
        healthyAlerts.some((usual) => usual.rule === rule && isOnlyOtherServers(usual.labels, plan))
      : isOtherServers(labels, plan);
  return intervals.filter(
    (interval): interval is FiredAlert =>
      (interval.firedAt ?? Infinity) <= start + plan.duration &&
      (interval.endedAt ?? Infinity) > start &&
      !outOfScope.has(interval.rule) &&
      !isNeighbours(interval.labels, plan) &&
      !isOthers(interval),
  );
}

/**
 * In the order in which they fired. A rule that fires without the fault proves nothing under any labels: one that
 * fires for every `outcome` gains an alert with each new outcome. Only a change of urgency is news.
 */
export function judgeAlerts(record: RunRecord, policy: Policy): JudgedAlert[] {
  const { alerts: intervals, notifications } = record.timeline;
  const fired = firedDuring(intervals, record).sort((a, b) => a.firedAt - b.firedAt);
  const early = fired.filter(({ firedAt }) => firedAt < onsetTime(record));
  const kindOf = ({ rule, labels }: AlertInterval): string => `${rule} ${urgencyOf(labels, policy)}`;
  const without = new Map(
    [...early, ...firedDuring(record.healthyAlerts, record)].map((interval) => [kindOf(interval), interval]),
  );
  const alerts = new Map<AlertInterval | undefined, JudgedAlert>(
    fired.map((interval) => [
      interval,
      {
        interval,
        urgency: urgencyOf(interval.labels, policy),
        alsoFired: without.get(kindOf(interval)),
        sent: [],
      },
    ]),
  );
  for (const notification of notifications.toSorted((a, b) => a.at - b.at)) {
    if (notification.status === "firing") alerts.get(intervals[notification.alertIndex])?.sent.push(notification);
  }
  return [...alerts.values()];
}

export function onsetTime({ start, plan }: RunRecord): number {
  return start + plan.onset;
}
