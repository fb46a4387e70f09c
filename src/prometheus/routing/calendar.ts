import { DAY, MINUTE } from "../../base/duration.js";
import type { NamedInterval, Range, Route, TimeSpec } from "./config.js";
import { offsetAt } from "./zones.js";

export const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

function within(ranges: Range[] | undefined, value: number): boolean {
  return ranges?.some(([first, last]) => first <= value && value <= last) ?? true;
}

function holds({ zone, minutes, weekdays, days, months, years }: TimeSpec, at: number): boolean {
  const local = new Date(at + offsetAt(zone, at));
  const [year, month] = [local.getUTCFullYear(), local.getUTCMonth() + 1];
  const dayOf = (day: number): number => (day > 0 ? day : new Date(Date.UTC(year, month, 0)).getUTCDate() + day + 1);
  return (
    within(minutes, local.getUTCHours() * 60 + local.getUTCMinutes()) &&
    within(weekdays, local.getUTCDay()) &&
    within(months, month) &&
    within(years, year) &&
    within(
      days?.map(([first, last]) => [dayOf(first), dayOf(last)]),
      local.getUTCDate(),
    )
  );
}

export function isDuring(interval: NamedInterval, at: number): boolean {
  return interval.specs.some((spec) => holds(spec, at));
}

export function routeTimeIntervals(route: Route): NamedInterval[] {
  return [...route.muteIntervals, ...route.activeIntervals];
}

export function isMuted({ muteIntervals, activeIntervals }: Route, at: number): boolean {
  const isOn = (interval: NamedInterval): boolean => isDuring(interval, at);
  return muteIntervals.some(isOn) || (activeIntervals.length > 0 && !activeIntervals.some(isOn));
}

/** The first instant after `at` when one of the intervals could begin or end. */
export function nextBoundary(intervals: readonly NamedInterval[], at: number): number {
  let next = Number.POSITIVE_INFINITY;
  for (const { specs } of intervals) {
    for (const { zone, minutes = [] } of specs) {
      const offset = offsetAt(zone, at);
      const midnight = Math.floor((at + offset) / DAY) * DAY - offset;
      let edge = midnight + DAY;
      for (const [first, last] of minutes) {
        const start = midnight + first * MINUTE;
        const coming = start > at ? start : midnight + (last + 1) * MINUTE;
        if (coming > at) edge = Math.min(edge, coming);
      }
      next = Math.min(next, offsetAt(zone, edge) === offset ? edge : clockChange(zone, at, edge));
    }
  }
  return next;
}

function clockChange(zone: string, before: number, after: number): number {
  const offset = offsetAt(zone, before);
  let [low, high] = [Math.floor(before / MINUTE), Math.ceil(after / MINUTE)];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (offsetAt(zone, middle * MINUTE) === offset) low = middle;
    else high = middle;
  }
  return high * MINUTE;
}

/** "Saturday 00:00 UTC", with the date if an interval depends on it, on the intervals' clock if they share one. */
export function describeInstant(intervals: readonly NamedInterval[], at: number): string {
  const specs = intervals.flatMap((interval) => interval.specs);
  const zones = [...new Set(specs.map((spec) => spec.zone))];
  const zone = zones.length === 1 ? zones[0]! : "UTC";
  const local = new Date(at + offsetAt(zone, at));
  const [date, time] = local.toISOString().split("T");
  const dated = specs.some((spec) => spec.days || spec.months || spec.years);
  return `${WEEKDAYS[local.getUTCDay()]} ${dated ? `${date} ` : ""}${time!.slice(0, 5)} ${zone}`;
}
