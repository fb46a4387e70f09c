import { matchesAll } from "../promql/matchers.js";
import type { Labels } from "../promql/series.js";
import type { Route, RoutingConfig } from "./config.js";

/** The routes that take an alert with these labels, in order. There is always one. */
export function matchRoutes(config: RoutingConfig, labels: Labels): Route[] {
  const below = (route: Route): Route[] => {
    const taken: Route[] = [];
    for (const child of route.routes) {
      if (!matchesAll(child.matchers, labels)) continue;
      taken.push(...below(child));
      if (!child.continues) break;
    }
    return taken.length > 0 ? taken : [route];
  };
  return below(config.root);
}

export function matchReceivers(config: RoutingConfig, labels: Labels): string[] {
  return matchRoutes(config, labels).map((route) => route.receiver);
}

export function allRoutes(route: Route): Route[] {
  return [route, ...route.routes.flatMap(allRoutes)];
}

/** The routes from the root down to this one. */
export function pathTo(route: Route): Route[] {
  return route.parent ? [...pathTo(route.parent), route] : [route];
}

/** The earlier siblings that end the search when they match. */
export function stoppingSiblings(route: Route): Route[] {
  const siblings = route.parent?.routes ?? [];
  return siblings.slice(0, siblings.indexOf(route)).filter((sibling) => !sibling.continues);
}
