// Go's time.Time and time.Duration.
import { type GoFunction, type GoObject, takes } from "./values.js";

const SECOND = 1_000_000_000n;
const DURATION = "time.Duration";
const TIME = "time.Time";
const MONTHS = "January February March April May June July August September October November December".split(" ");
const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const LAYOUT =
  /January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|2006|002|0[1-6]|15|_2(?!006)|[1-5]|PM|pm|[-Z]07(?::00:00|0000|:00|00)?|[.,](?:0+|9+)(?!\d)/g;

export interface Zone {
  name: string;
  /** Ahead of UTC. */
  minutes: number;
}

const UTC: Zone = { name: "UTC", minutes: 0 };
/** The first instant of the year 1. */
export const ZERO_TIME = -62_135_596_800n * SECOND;

type Nanos = bigint | GoObject;
const nanosOf = (value: Nanos): bigint => (typeof value === "bigint" ? value : value.nanos!);
const floorTo = (nanos: bigint, unit: bigint): bigint => (unit > 0 ? nanos - (((nanos % unit) + unit) % unit) : nanos);
const roundTo = (nanos: bigint, unit: bigint): bigint => (unit > 0 ? floorTo(nanos + unit / 2n, unit) : nanos);
const giving = (value: () => number | bigint | boolean | string | GoObject): GoFunction => takes([], value);

/** The time is written the way that the layout writes Mon Jan 2 15:04:05 MST 2006. */
function formatTime(date: Date, fraction: string, layout: string, zone: Zone): string {
  const [month, weekday, hour] = [MONTHS[date.getUTCMonth()]!, DAYS[date.getUTCDay()]!, date.getUTCHours()];
  const year = date.getUTCFullYear();
  const numbers = [
    date.getUTCMonth() + 1,
    date.getUTCDate(),
    hour % 12 || 12,
    date.getUTCMinutes(),
    date.getUTCSeconds(),
    year % 100,
  ];
  const parts: Record<string, string> = {
    January: month,
    Jan: month.slice(0, 3),
    Monday: weekday,
    Mon: weekday.slice(0, 3),
    MST: zone.name,
    2006: String(year).padStart(4, "0"),
    "002": String(Math.floor((date.getTime() - Date.UTC(year, 0, 0)) / 86_400_000)).padStart(3, "0"),
    15: String(hour).padStart(2, "0"),
    _2: String(date.getUTCDate()).padStart(2),
    PM: hour < 12 ? "AM" : "PM",
    pm: hour < 12 ? "am" : "pm",
  };
  return layout.replace(LAYOUT, (part) => {
    if (/^[.,]0/.test(part)) return part[0] + fraction.slice(0, part.length - 1);
    if (/^[.,]9/.test(part)) return (part[0] + fraction.slice(0, part.length - 1)).replace(/[.,]?0*$/, "");
    if (/^[-Z]/.test(part)) return formatOffset(part, zone.minutes);
    return parts[part] ?? String(numbers[Number(part) - 1]).padStart(part.length, "0");
  });
}

function formatOffset(layout: string, minutes: number): string {
  if (layout[0] === "Z" && minutes === 0) return "Z";
  const two = (count: number): string => String(Math.floor(count)).padStart(2, "0");
  const size = Math.abs(minutes);
  return (minutes < 0 ? "-" : "+") + two(size / 60) + layout.slice(3).replace("00", two(size % 60));
}

/** The instant that `text` names in this layout, in nanoseconds. A zone's abbreviation counts as UTC. */
export function parseTime(layout: string, text: string): bigint | undefined {
  const parts = layout.match(LAYOUT) ?? [];
  const patternOf = (part: string): string => {
    if (/^[-Z]/.test(part)) return String.raw`(Z|[-+][\d:]+)`;
    if (/^[.,]/.test(part)) return String.raw`((?:[.,]\d+)?)`;
    if (/^[a-z]/i.test(part)) return "([A-Za-z]+)";
    return String.raw`( ?\d{${/^(0|2006)/.test(part) ? part.length : "1,2"}})${part === "05" ? String.raw`(?:\.\d+)??` : ""}`;
  };
  const source = layout
    .split(LAYOUT)
    .map((literal, i) => literal.replace(/\W/g, "\\$&") + (parts[i] ? patternOf(parts[i]) : ""));
  const match = new RegExp(`^${source.join("")}$`).exec(text);
  if (!match) return undefined;
  const found = (part: RegExp): string | undefined => match[parts.findIndex((one) => part.test(one)) + 1 || -1];
  const name = found(/^Jan/);
  const month = name ? MONTHS.findIndex((one) => one.startsWith(name)) + 1 : Number(found(/^0?1$/) ?? 1);
  const hour = found(/^15$/) ?? (Number(found(/^0?3$/) ?? 0) % 12) + (/pm/i.test(found(/^pm$/i) ?? "") ? 12 : 0);
  const two = (value: string | number = 0): string => String(Number(value)).padStart(2, "0");
  const year = found(/^2006$/) ?? (found(/^06$/) ? `20${found(/^06$/)}` : "0000");
  const offset = (found(/^[-Z]/) ?? "Z").replace(/^(.\d\d):?(\d\d)?.*/, (_, h, m = "00") => `${h}:${m}`);
  const clock = [hour, found(/^0?4$/), found(/^0?5$/)].map(two).join(":") + (found(/^[.,]/) ?? "").replace(",", ".");
  const ms = Date.parse(`${year}-${two(month)}-${two(found(/^[0_]?2$/) ?? 1)}T${clock}${offset}`);
  return Number.isNaN(ms) ? undefined : BigInt(ms) * 1_000_000n;
}

export function goTime(nanos: bigint, type = TIME, zone = UTC): GoObject {
  const seconds = floorTo(nanos, SECOND) / SECOND;
  const date = new Date((Number(seconds) + zone.minutes * 60) * 1000);
  const moved = (to: bigint): GoObject => goTime(to, TIME, zone);
  const format = (layout: string): string =>
    formatTime(date, String(nanos - seconds * SECOND).padStart(9, "0"), layout, zone);
  const text = format("2006-01-02 15:04:05.999999999 -0700 MST");
  const numeric = { Year: "2006", YearDay: "002", Day: "2", Hour: "15", Minute: "4", Second: "5" };
  const methods = {
    ...Object.fromEntries(
      Object.entries(numeric).map(([name, layout]) => [name, giving(() => BigInt(format(layout)))]),
    ),
    Month: giving(() => ({ type: "time.Month", text: format("January"), nanos: BigInt(format("1")) })),
    Weekday: giving(() => ({ type: "time.Weekday", text: format("Monday"), nanos: BigInt(date.getUTCDay()) })),
    Format: takes(["string"], format),
    String: giving(() => text),
    UTC: giving(() => goTime(nanos)),
    Local: giving(() => goTime(nanos)),
    Unix: giving(() => seconds),
    UnixMilli: giving(() => floorTo(nanos, 1_000_000n) / 1_000_000n),
    UnixNano: giving(() => nanos),
    UnixMicro: giving(() => floorTo(nanos, 1000n) / 1000n),
    Nanosecond: giving(() => nanos - seconds * SECOND),
    IsZero: giving(() => nanos === ZERO_TIME),
    Location: giving(() => ({ type: "*time.Location", text: zone.name })),
    Add: takes([DURATION], (span: Nanos) => moved(nanos + nanosOf(span))),
    AddDate: takes(["int", "int", "int"], (years: bigint, months: bigint, days: bigint) => {
      const [year, month, day] = [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate()];
      const later = new Date(date).setUTCFullYear(year + Number(years), month + Number(months), day + Number(days));
      return moved(nanos + BigInt(later - date.getTime() || 0) * 1_000_000n);
    }),
    Truncate: takes([DURATION], (unit: Nanos) => moved(floorTo(nanos, nanosOf(unit)))),
    Round: takes([DURATION], (unit: Nanos) => moved(roundTo(nanos, nanosOf(unit)))),
    Equal: takes([TIME], (other: Nanos) => nanos === nanosOf(other)),
    Compare: takes([TIME], (other: Nanos) => BigInt(Math.sign(Number(nanos - nanosOf(other))))),
    Sub: takes([TIME], (other: Nanos) => goDuration(nanos - nanosOf(other))),
    Before: takes([TIME], (other: Nanos) => nanos < nanosOf(other)),
    After: takes([TIME], (other: Nanos) => nanos > nanosOf(other)),
  };
  return { type, nanos, text, methods };
}

function formatDuration(nanos: bigint): string {
  if (nanos < 0) return `-${formatDuration(-nanos)}`;
  const decimal = (count: bigint, digits: number): string =>
    String(count)
      .padStart(digits + 1, "0")
      .replace(new RegExp(`\\d{${digits}}$`), ".$&")
      .replace(/\.?0*$/, "");
  if (nanos < 1000) return nanos === 0n ? "0s" : `${nanos}ns`;
  if (nanos < SECOND) return nanos < 1_000_000 ? `${decimal(nanos, 3)}µs` : `${decimal(nanos, 6)}ms`;
  const minutes = nanos / (60n * SECOND);
  return `${minutes >= 60 ? `${minutes / 60n}h` : ""}${minutes > 0 ? `${minutes % 60n}m` : ""}${decimal(nanos % (60n * SECOND), 9)}s`;
}

export function goDuration(nanos: bigint, type = DURATION): GoObject {
  const text = formatDuration(nanos);
  const methods = {
    String: giving(() => text),
    Hours: giving(() => Number(nanos) / 3600e9),
    Minutes: giving(() => Number(nanos) / 60e9),
    Seconds: giving(() => Number(nanos) / 1e9),
    Milliseconds: giving(() => nanos / 1_000_000n),
    Microseconds: giving(() => nanos / 1000n),
    Nanoseconds: giving(() => nanos),
    Abs: giving(() => goDuration(nanos < 0 ? -nanos : nanos)),
    Round: takes([DURATION], (unit: Nanos) => goDuration(roundTo(nanos, nanosOf(unit)))),
    Truncate: takes([DURATION], (unit: Nanos) =>
      goDuration(nanosOf(unit) > 0 ? nanos - (nanos % nanosOf(unit)) : nanos),
    ),
  };
  return { type, nanos, text, methods };
}
