// From what was observed on the real clock to the timeline that the judge takes.

import { labelValue } from "../../prometheus/promql/labels.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { fixedLabels } from "../../prometheus/rules/dependencies.js";
import type { AlertInterval, Notification, Timeline } from "../../prometheus/timeline.js";
import type { ReceivedNotification } from "../stack/pager.js";
import type { FailedRule, WatchedAlert } from "./alert-watch.js";

interface NamedRule {
  name: string;
  labels: Labels;
  inScope?: boolean;
}

/** Alerts come in the watch's order. `rule` is an index into `rules`, or past them for a rule loaded since. */
export function observedTimeline(
  { alerts, failures }: { alerts: readonly WatchedAlert[]; failures: readonly FailedRule[] },
  heard: readonly ReceivedNotification[],
  rules: readonly NamedRule[],
): Timeline {
  const intervals = alerts.map(
    ({ silentAt: _, ...alert }): AlertInterval => ({
      ...alert,
      name: labelValue(alert.labels, "alertname"),
      rule: findRuleIndex(alert.labels, rules),
    }),
  );
  const notifications = heard.flatMap(({ labels, delivered = true, ...message }): Notification[] => {
    const index = findAlertIndex(alerts, labels, message.at, message.status);
    const interval = intervals[index];
    if (!interval) return [];
    // A message can get here before the next poll.
    if (message.status === "firing" && message.at < interval.firedAt!) {
      interval.firedAt = message.at;
      interval.pendingAt = Math.min(interval.pendingAt, message.at);
    }
    return [{ at: message.at, receiver: message.receiver, status: message.status, alertIndex: index, delivered }];
  });
  return {
    alerts: intervals,
    notifications: notifications.sort((a, b) => a.at - b.at),
    failures: failures.flatMap(({ name, at, message }) =>
      rules.flatMap((rule, index) => (rule.name === name ? { rule: index, at, message } : [])),
    ),
  };
}

export function findRuleIndex(labels: Labels, rules: readonly NamedRule[]): number {
  const name = labelValue(labels, "alertname");
  // Rules for different servers often share a name and labels, and an alert doesn't say which one raised it.
  const fitting = rules.filter((rule) => rule.name === name && agree(fixedLabels(rule), labels));
  const rule = fitting.find(({ inScope }) => inScope) ?? fitting[0];
  return rule ? rules.indexOf(rule) : rules.length;
}

/** On its way to Alertmanager, an alert gains the external labels, and relabelling may drop some of its own. */
export function agree(a: Labels, b: Labels): boolean {
  return Object.entries(a).every(([name, value]) => !Object.hasOwn(b, name) || b[name] === value);
}

/** The index of the alert that Alertmanager spoke of at that time, or -1. */
function findAlertIndex(
  alerts: readonly WatchedAlert[],
  labels: Labels,
  at: number,
  status: ReceivedNotification["status"],
): number {
  const begun = alerts.filter(
    (alert) =>
      alert.firedAt !== undefined &&
      (status === "firing" ? alert.silentAt : alert.firedAt) <= at &&
      agree(alert.labels, labels),
  );
  const likeness = (alert: WatchedAlert): number =>
    Object.keys(alert.labels).reduce((sum, name) => sum + (Object.hasOwn(labels, name) ? 1 : -1), 0);
  const best = Math.max(...begun.map(likeness));
  return alerts.indexOf(begun.findLast((alert) => likeness(alert) === best)!);
}
