import type { Labels } from "../../prometheus/promql/series.js";
import type { Route, RoutingConfig } from "../../prometheus/routing/config.js";
import { allRoutes, pathTo, stoppingSiblings } from "../../prometheus/routing/tree.js";

/** The receivers that an alert could reach, whatever labels it turns out to have besides those that are `known`. */
export function possibleReceivers({ root }: RoutingConfig, known: Labels): string[] {
  const may = ({ matchers }: Route): boolean =>
    matchers.every(({ name, test }) => !Object.hasOwn(known, name) || test(known[name]!));
  const must = ({ matchers }: Route): boolean =>
    matchers.every(({ name, test }) => Object.hasOwn(known, name) && test(known[name]!));
  const ends = allRoutes(root).filter(
    (route) =>
      pathTo(route).every((step) => may(step) && !stoppingSiblings(step).some(must)) && !route.routes.some(must),
  );
  return [...new Set(ends.map(({ receiver }) => receiver))];
}
