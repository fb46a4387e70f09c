// When Alertmanager holds a firing alert back, and why. It acts on that only at a group's ticks.
import { type AlertInterval, isSent } from "../timeline.js";
import { isDuring, isMuted, nextBoundary, routeTimeIntervals } from "./calendar.js";
import type { Route, RoutingConfig } from "./config.js";
import { indexInhibitors } from "./inhibit.js";
import { matchRoutes } from "./tree.js";

/** `inhibited` is by an alert, `muted` by a time interval, and `inactive` outside all of a route's active ones. */
export interface Hold {
  alert: AlertInterval;
  kind: "inhibited" | "muted" | "inactive";
  by: string[];
  /** A time interval holds it back from one route alone. */
  receiver?: string;
  from: number;
  to: number;
}

export function findHolds(config: RoutingConfig, alerts: readonly AlertInterval[], until: number): Hold[] {
  const inhibitorsOf = indexInhibitors(config, alerts);
  return alerts.filter(isSent).flatMap((alert) => {
    const [from, to] = [alert.firedAt!, alert.endedAt ?? until];
    const inhibited = inhibitorsOf(alert.labels)
      .flatMap(({ sources }) => sources)
      .map(({ name, firedAt, endedAt = until }): Hold => {
        return { alert, kind: "inhibited", by: [name], from: Math.max(from, firedAt!), to: Math.min(to, endedAt) };
      });
    const muted = matchRoutes(config, alert.labels).flatMap((route) => mutings(alert, route, from, to));
    return [...inhibited, ...muted].filter((hold) => hold.from < hold.to);
  });
}

function mutings(alert: AlertInterval, route: Route, start: number, end: number): Hold[] {
  const holds: Hold[] = [];
  for (let from = start, to = start; from < end; from = to) {
    to = Math.min(end, nextBoundary(routeTimeIntervals(route), from));
    if (!isMuted(route, from)) continue;
    const muting = route.muteIntervals.filter((interval) => isDuring(interval, from));
    const [kind, by] =
      muting.length > 0 ? (["muted", muting] as const) : (["inactive", route.activeIntervals] as const);
    holds.push({ alert, kind, by: by.map(({ name }) => name), receiver: route.receiver, from, to });
  }
  return holds;
}
