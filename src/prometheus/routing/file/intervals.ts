import { nearest } from "../../../base/suggest.js";
import { WEEKDAYS } from "../calendar.js";
import type { NamedInterval, Range, TimeSpec } from "../config.js";
import { isZone } from "../zones.js";
import type { RawInterval, RawTimeSpec } from "./document.js";
import { mapAll, placeOf, reject } from "./shape.js";

const DAY_NAMES = WEEKDAYS.map((day) => day.toLowerCase());
const MONTH_NAMES = "january february march april may june july august september october november december".split(" ");

interface Unit {
  parse(word: string): number | undefined;
  isOrdered?(first: number, last: number): boolean;
  example: string;
}

const whole = (word: string): number | undefined => (/^[-+]?\d+$/.test(word) ? Number(word) : undefined);

const UNITS = {
  weekdays: {
    parse: (word) => (DAY_NAMES.includes(word) ? DAY_NAMES.indexOf(word) : undefined),
    isOrdered: () => true,
    example: '"monday:friday"',
  },
  days_of_month: {
    parse: (word) => [whole(word)].find((day) => day && Math.abs(day) <= 31),
    // A day that counts from the end must be in order even in February.
    isOrdered: (first, last) => (first < 0 ? last < 0 && first <= last : first <= (last < 0 ? 28 + last : last)),
    example: '"1:5", or "-3:-1" for the last three days',
  },
  months: { parse: (word) => MONTH_NAMES.indexOf(word) + 1 || whole(word), example: '"1:3" or "may:august"' },
  years: { parse: whole, example: '"2027:2028"' },
} satisfies Record<string, Unit>;

export function buildInterval(raw: RawInterval): NamedInterval {
  return { name: raw.name!, place: placeOf(raw, "name"), specs: mapAll(raw.time_intervals, buildSpec) };
}

function buildSpec(raw: RawTimeSpec): TimeSpec {
  // `Local` is the clock of Alertmanager's own machine, which in a container is UTC.
  const zone = !raw.location || raw.location === "Local" ? "UTC" : raw.location;
  if (!isZone(zone)) {
    const [meant = "Europe/Berlin"] = nearest(zone, ["UTC", ...Intl.supportedValuesOf("timeZone")]);
    reject(raw, ["location"], `unknown time zone "${zone}"`, `Use a name of the IANA database, such as "${meant}".`);
  }
  return {
    zone,
    minutes: raw.times && mapAll(raw.times, minutesOf),
    weekdays: rangesOf(raw, "weekdays")?.flatMap(unwrapped),
    days: rangesOf(raw, "days_of_month"),
    months: rangesOf(raw, "months"),
    years: rangesOf(raw, "years"),
  };
}

/** From 0.35 on, a range of weekdays may run past the end of the week. */
function unwrapped([first, last]: Range): Range[] {
  return first <= last
    ? [[first, last]]
    : [
        [first, 6],
        [0, last],
      ];
}

function rangesOf(raw: RawTimeSpec, key: keyof typeof UNITS): Range[] | undefined {
  const { parse, isOrdered = (first, last) => first <= last, example }: Unit = UNITS[key];
  const rangeOf = (typed: string, index: number): Range => {
    const ends = typed.toLowerCase().split(":").map(parse);
    const [first, last] = [ends[0], ends.at(-1)];
    const isValid = ends.length <= 2 && first !== undefined && last !== undefined;
    if (isValid && isOrdered(first, last)) return [first, last];
    const flaw = isValid ? "ends before it starts" : "is not valid";
    return reject(raw, [key, index], `"${typed}" in ${key} ${flaw}`, `Write one value or a range, such as ${example}.`);
  };
  return raw[key] && mapAll(raw[key], rangeOf);
}

function minutesOf(times: { start_time?: string; end_time?: string }): Range {
  const [start, end] = mapAll(["start_time", "end_time"] as const, (key) => {
    const typed = times[key] ?? "";
    if (/^(?:(?:[01]\d|2[0-3]):[0-5]\d|24:00)$/.test(typed))
      return Number(typed.slice(0, 2)) * 60 + Number(typed.slice(3));
    return reject(
      times,
      [key],
      typed ? `"${typed}" is not a time of day` : `${key} is missing`,
      "Write it as HH:MM, from 00:00 to 24:00.",
    );
  });
  if (start! < end!) return [start!, end! - 1];
  const next = "Split a range that crosses midnight in two: one that ends at 24:00, and one that starts at 00:00.";
  return reject(times, [], "start_time must be before end_time", next);
}
