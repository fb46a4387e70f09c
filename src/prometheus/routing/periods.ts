import { DAY } from "../../base/duration.js";
import { describeInstant, isDuring, nextBoundary, routeTimeIntervals } from "./calendar.js";
import type { NamedInterval, RoutingConfig, TimeSpec } from "./config.js";
import { quoteAll } from "./describe.js";
import { allRoutes } from "./tree.js";

/** A stretch of time in which the same time intervals hold throughout. */
export interface Period {
  at: number;
  lasts: number;
  name: string;
}

type Stretch = Omit<Period, "name">;

/** The search can cover decades, and every scenario of a run asks for the same one. */
const searched = new WeakMap<RoutingConfig, { from: number; combinations: Stretch[][] }>();

/**
 * One period for each combination of the routes' time intervals that occurs from `from` on: the first that is at least
 * `lasting` long, or else the longest.
 */
export function distinctPeriods(config: RoutingConfig, from: number, lasting = 0): Period[] {
  const intervals = [...new Set(allRoutes(config.root).flatMap(routeTimeIntervals))];
  if (intervals.length === 0) return [{ at: from, lasts: Number.POSITIVE_INFINITY, name: "any time" }];
  if (searched.get(config)?.from !== from) searched.set(config, { from, combinations: search(intervals, from) });
  return searched.get(config)!.combinations.map((stretches) => {
    const { at, lasts } = stretches.find((stretch) => stretch.lasts >= lasting) ?? stretches.at(-1)!;
    const during = intervals.filter((interval) => isDuring(interval, at));
    const which = during.length > 0 ? `during ${quoteAll(during)}` : `outside ${quoteAll(intervals)}`;
    return { at, lasts, name: `${describeInstant(intervals, at)}, ${which}` };
  });
}

/** For each combination, its first stretch and every later one that is longer than all before it. */
function search(intervals: NamedInterval[], from: number): Stretch[][] {
  const specs = intervals.flatMap((interval) => interval.specs);
  const combinationAt = (at: number): string => intervals.map((interval) => Number(isDuring(interval, at))).join("");
  const combinations = new Map<string, Stretch[]>();
  let at = from;
  for (const start of [from, ...yearChanges(specs)]) {
    const end = start + cycleOf(specs);
    at = Math.max(at, start);
    while (at < end) {
      const [began, combination] = [at, combinationAt(at)];
      do at = nextBoundary(intervals, at);
      while (at < end && combinationAt(at) === combination);
      const stretches = combinations.get(combination) ?? [];
      if (at - began > (stretches.at(-1)?.lasts ?? 0)) stretches.push({ at: began, lasts: at - began });
      combinations.set(combination, stretches);
    }
  }
  return [...combinations.values()];
}

/** How long it takes for the intervals to have met in every way that they can, years aside. */
function cycleOf(specs: TimeSpec[]): number {
  const dated = specs.some((spec) => spec.days || spec.months);
  // Dates fall on the same weekdays every 28 years, and February has a 29th every 4.
  if (dated) return (specs.some((spec) => spec.weekdays) ? 28 : 4) * 366 * DAY;
  // Zones move against each other as their clocks change.
  return new Set(specs.map((spec) => spec.zone)).size > 1 ? 380 * DAY : 22 * DAY;
}

/** Shortly before each New Year, in any zone, at which a range of years begins or ends. */
function yearChanges(specs: TimeSpec[]): number[] {
  return specs
    .flatMap((spec) => spec.years ?? [])
    .flatMap(([first, last]) => [first, last + 1])
    .filter((year) => year > 1970 && year < 9000)
    .map((year) => Date.UTC(year, 0) - DAY)
    .sort((a, b) => a - b);
}
