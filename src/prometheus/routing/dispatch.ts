import { keepLabels, labelKey } from "../promql/labels.js";
import { formatMatcher } from "../promql/matchers.js";
import { groupBy, memo } from "../promql/memo.js";
import { type Episode, isSent, type Notification } from "../timeline.js";
import type { Route, RoutingConfig } from "./config.js";
import { type Alert, type Flush, Group, type NotificationLog } from "./group.js";
import { indexInhibitors } from "./inhibit.js";
import { pathTo, routesOf } from "./tree.js";

/** What Alertmanager sends for these episodes up to `until`, in time order. */
export function route(config: RoutingConfig, episodes: readonly Episode[], until: number): Notification[] {
  const notifications: Notification[] = [];
  for (const { sent } of flushes(config, episodes, until)) for (const entry of sent) notifications.push(entry);
  return notifications.sort((a, b) => a.at - b.at || a.episode - b.episode);
}

/** The ticks at which something may have changed, group by group. */
export function* flushes(config: RoutingConfig, episodes: readonly Episode[], until: number): Generator<Flush> {
  for (const sharing of groupAlerts(config, episodes)) {
    const log: NotificationLog = new Map();
    const groups = [...sharing].map(
      ([route, alerts]) => new Group(route, config.receivers.get(route.receiver)!, alerts, log),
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
function groupAlerts(config: RoutingConfig, episodes: readonly Episode[]): Iterable<Map<Route, Alert[]>> {
  const inhibitorsOf = indexInhibitors(config, episodes);
  const fired = episodes.flatMap((episode, index) => (isSent(episode) ? { index, episode } : []));
  const byLogKey = new Map<string, Map<Route, Alert[]>>();
  const sharing = memo(() => new Map<Route, Alert[]>(), byLogKey);
  [...groupBy(fired, ({ episode }) => labelKey(episode.labels)).values()].forEach((same, identity) => {
    const { labels } = same[0]!.episode;
    const inhibitors = inhibitorsOf(labels);
    for (const route of routesOf(config, labels)) {
      const groups = sharing(
        routeKey(route) + labelKey(route.groupBy === "all" ? labels : keepLabels(labels, route.groupBy)),
      );
      if (!groups.has(route)) groups.set(route, []);
      const alerts = groups.get(route)!;
      for (const { index, episode } of same)
        alerts.push({ index, episode, firedAt: episode.firedAt!, identity, inhibitors });
    }
  });
  return byLogKey.values();
}

const routeKey = memo(
  (route: Route) =>
    JSON.stringify([route.receiver, pathTo(route).map((step) => step.matchers.map(formatMatcher).sort())]),
  new WeakMap<Route, string>(),
);
