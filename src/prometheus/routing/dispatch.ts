import { groupBy, memo } from "../../base/memo.js";
import { keepLabels, labelKey } from "../promql/labels.js";
import { formatMatcher } from "../promql/matchers.js";
import { type AlertInterval, isSent, type Notification } from "../timeline.js";
import type { Route, RoutingConfig } from "./config.js";
import { AggregationGroup, type Flush, type GroupedAlert, type NotificationLog, RESOLVED_RETENTION } from "./group.js";
import { indexInhibitors } from "./inhibit.js";
import { matchRoutes, pathTo } from "./tree.js";

/** What Alertmanager sends for these alerts up to `until`, in time order. */
export function route(config: RoutingConfig, alerts: readonly AlertInterval[], until: number): Notification[] {
  const notifications: Notification[] = [];
  for (const { sent } of flushes(config, alerts, until)) for (const entry of sent) notifications.push(entry);
  return notifications.sort((a, b) => a.at - b.at || a.alertIndex - b.alertIndex);
}

/** The ticks at which something may have changed, group by group. */
export function* flushes(config: RoutingConfig, alerts: readonly AlertInterval[], until: number): Generator<Flush> {
  for (const sharing of groupAlerts(config, alerts)) {
    const log: NotificationLog = new Map();
    const groups = [...sharing].map(
      ([route, alerts]) => new AggregationGroup(route, config.receivers.get(route.receiver)!, alerts, log),
    );
    for (;;) {
      const group = groups.reduce((first, other) => (other.due < first.due ? other : first));
      if (group.due > until || group.due === Number.POSITIVE_INFINITY) break;
      const flush = group.flush();
      if (groups.length === 1) group.skipIdleTicks(flush);
      yield flush;
    }
  }
}

/**
 * Each group's alerts, gathered by the key of Alertmanager's notification log. That key knows a route only by its
 * matchers, so routes that look alike and have one receiver share what they have sent.
 */
function groupAlerts(config: RoutingConfig, alerts: readonly AlertInterval[]): Iterable<Map<Route, GroupedAlert[]>> {
  const inhibitorsOf = indexInhibitors(config, alerts);
  const fired = alerts.flatMap((interval, index) => (isSent(interval) ? { index, interval } : []));
  const byLabels = groupBy(alerts, ({ labels }) => labelKey(labels));
  const startsOf = memo((key: string) =>
    byLabels
      .get(key)!
      .map(({ pendingAt }) => pendingAt)
      .sort((a, b) => a - b),
  );
  const byLogKey = new Map<string, Map<Route, GroupedAlert[]>>();
  const sharing = memo(() => new Map<Route, GroupedAlert[]>(), byLogKey);
  [...groupBy(fired, ({ interval }) => labelKey(interval.labels)).values()].forEach((same, identity) => {
    const { labels } = same[0]!.interval;
    const inhibitors = inhibitorsOf(labels);
    for (const route of matchRoutes(config, labels)) {
      const groups = sharing(
        routeKey(route) + labelKey(route.groupBy === "all" ? labels : keepLabels(labels, route.groupBy)),
      );
      if (!groups.has(route)) groups.set(route, []);
      const alerts = groups.get(route)!;
      for (const { index, interval } of same) {
        const resentUntil = resendingEnds(interval, startsOf(labelKey(labels)));
        alerts.push({ index, interval, firedAt: interval.firedAt!, resentUntil, identity, inhibitors });
      }
    }
  });
  return byLogKey.values();
}

/** Prometheus forgets a resolved alert as soon as the same one is pending again. */
function resendingEnds({ endedAt = Number.POSITIVE_INFINITY }: AlertInterval, starts: number[]): number {
  return Math.min(endedAt + RESOLVED_RETENTION, (starts.find((at) => at >= endedAt) ?? Number.POSITIVE_INFINITY) - 1);
}

const routeKey = memo(
  (route: Route) =>
    JSON.stringify([route.receiver, pathTo(route).map((step) => step.matchers.map(formatMatcher).sort())]),
  new WeakMap<Route, string>(),
);
