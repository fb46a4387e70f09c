import { memo } from "../../base/memo.js";
import type { Problem } from "../../base/problem.js";
import { formatMatcher, type Matcher } from "../promql/matchers.js";
import { isMuted, routeTimeIntervals } from "./calendar.js";
import type { Route, RoutingConfig } from "./config.js";
import { describeRoute, UNSELECTED } from "./describe.js";
import { distinctPeriods } from "./periods.js";
import { possibleValues, SiblingIndex } from "./sibling-index.js";
import { allRoutes, pathTo } from "./tree.js";

/** The routes and receivers that lead nowhere, whatever the alerts, from `from` on. Only what is certain is reported. */
export function routingFindings(config: RoutingConfig, from: number): Problem[] {
  const findings: Problem[] = [];
  const periods = distinctPeriods(config, from);
  const getAlerts = new Set<string>();
  const visit = (route: Route, siblings: SiblingIndex): void => {
    const known = pathTo(route).flatMap((step) => step.matchers);
    const unreachable = whyUnreachable(route, known, siblings);
    if (unreachable) findings.push({ ...route.place, ...unreachable });
    if (unreachable) return;
    const keepsAlerts = !alwaysTaken(route.routes, known);
    if (keepsAlerts) getAlerts.add(route.receiver);
    if (keepsAlerts && routeTimeIntervals(route).length > 0 && periods.every(({ at }) => isMuted(route, at))) {
      findings.push({
        ...route.placeOf(route.muteIntervals.length > 0 ? "mute_time_intervals" : "active_time_intervals"),
        message: `${describeRoute(route)} is muted at all times, so it never tells "${route.receiver}"`,
        next: "Check its time intervals: an interval with no fields always applies, and one in a past year never does.",
      });
    }
    const earlier = new SiblingIndex();
    for (const child of route.routes) {
      visit(child, earlier);
      if (!child.continues) earlier.add(child);
    }
  };
  visit(config.root, new SiblingIndex());

  const named = new Set(allRoutes(config.root).map((route) => route.receiver));
  for (const receiver of config.receivers.values()) {
    const { name, integrations, assumed, unselected } = receiver;
    if (unselected) {
      findings.push({ ...receiver.place, ...UNSELECTED });
    } else if (!named.has(name)) {
      findings.push({
        ...receiver.place,
        message: `no route uses the receiver "${name}"`,
        next: "Route to it, or remove it.",
      });
    } else if (getAlerts.has(name) && integrations.length === 0 && !assumed) {
      findings.push({
        ...receiver.place,
        message: `the receiver "${name}" has no integration, so the alerts that are routed to it reach nobody`,
        next: "Unless it is meant to drop them, add one, such as `webhook_configs`.",
      });
    }
  }
  return findings;
}

function whyUnreachable(route: Route, known: Matcher[], siblings: SiblingIndex): Problem | undefined {
  const never = `${describeRoute(route)} can never be reached`;
  const impossible = route.matchers.find(({ name }) => possibleValues(known, name)?.length === 0);
  if (impossible) {
    const clash = known.filter(({ name }) => name === impossible.name).map(formatMatcher);
    return {
      message: `${never}: no alert has ${clash.join(" and ")}`,
      next: 'All matchers of a route and its parents must hold. For a choice of values, write name=~"a|b".',
    };
  }
  const takers = alwaysTaken(siblings.near(known), known);
  return (
    takers && {
      message: `${never}: all its alerts are taken first by ${takers.map(describeRoute).join(" and ")}`,
      next: "Add `continue: true` there, or move this route up.",
    }
  );
}

/** The routes that, between them, match every alert that meets `known`. */
function alwaysTaken(routes: Route[], known: Matcher[]): Route[] | undefined {
  const valuesOf = memo((name: string) => possibleValues(known, name) ?? []);
  const isKnown = ({ name, op, value }: Matcher): boolean =>
    (op === "=~" && value === ".*") ||
    known.some((fact) => fact.name === name && fact.op === op && fact.value === value);
  // In a wide tree, this leaves few.
  const overlapping = routes.filter(({ matchers }) =>
    matchers.every((wanted) => valuesOf(wanted.name).some((value) => wanted.test(value)) || isKnown(wanted)),
  );
  const takerOf = (name?: string, value = ""): Route | undefined =>
    overlapping.find(({ matchers }) =>
      matchers.every((wanted) =>
        (wanted.name === name ? [value] : valuesOf(wanted.name)).every((each) => wanted.test(each)),
      ),
    );
  const sole = takerOf();
  if (sole) return [sole];
  for (const { name } of known) {
    const takers = valuesOf(name).map((value) => takerOf(name, value));
    if (takers.length > 0 && takers.every((taker) => taker !== undefined)) return [...new Set(takers)];
  }
  return undefined;
}
