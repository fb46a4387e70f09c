// Go's time.Time, always in UTC, and time.Duration.
import { type GoFunction, type GoObject, takes } from "./values.js";

const SECOND = 1_000_000_000n;
const DURATION = "time.Duration";
const TIME = "time.Time";
const MONTHS = "January February March April May June July August September October November December".split(" ");
const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const LAYOUT =
  /January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|2006|002|0[1-6]|15|_2(?!006)|[1-5]|PM|pm|[-Z]07(?::00:00|0000|:00|00)?|[.,](?:0+|9+)(?!\d)/g;

type Nanos = bigint | GoObject;
const nanosOf = (value: Nanos): bigint => (typeof value === "bigint" ? value : value.nanos!);
const floorTo = (nanos: bigint, unit: bigint): bigint => (unit > 0 ? nanos - (((nanos % unit) + unit) % unit) : nanos);
const giving = (value: () => number | bigint | string | GoObject): GoFunction => takes([], value);

/** The time is written the way that the layout writes Mon Jan 2 15:04:05 MST 2006. */
function formatTime(date: Date, fraction: string, layout: string): string {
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
    MST: "UTC",
    2006: String(year),
    "002": String(Math.floor((date.getTime() - Date.UTC(year, 0, 0)) / 86_400_000)).padStart(3, "0"),
    15: String(hour).padStart(2, "0"),
    _2: String(date.getUTCDate()).padStart(2),
    PM: hour < 12 ? "AM" : "PM",
    pm: hour < 12 ? "am" : "pm",
  };
  return layout.replace(LAYOUT, (part) => {
    if (/^[.,]0/.test(part)) return part[0] + fraction.slice(0, part.length - 1);
    if (/^[.,]9/.test(part)) return (part[0] + fraction.slice(0, part.length - 1)).replace(/[.,]?0*$/, "");
    if (/^[-Z]/.test(part)) return part[0] === "Z" ? "Z" : part.replace("-07", "+00");
    return parts[part] ?? String(numbers[Number(part) - 1]).padStart(part.length, "0");
  });
}

export function goTime(nanos: bigint, type = TIME): GoObject {
  const seconds = floorTo(nanos, SECOND) / SECOND;
  const date = new Date(Number(seconds) * 1000);
  const format = (layout: string): string =>
    formatTime(date, String(nanos - seconds * SECOND).padStart(9, "0"), layout);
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
    Add: takes([DURATION], (span: Nanos) => goTime(nanos + nanosOf(span))),
    Truncate: takes([DURATION], (unit: Nanos) => goTime(floorTo(nanos, nanosOf(unit)))),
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
  };
  return { type, nanos, text, methods };
}
