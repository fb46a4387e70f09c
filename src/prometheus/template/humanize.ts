import { parseFloat64 } from "../promql/floats.js";
import { quote } from "../promql/labels.js";
import { show, sprintf } from "./printf.js";
import { goDuration, goTime } from "./time.js";
import { ANY_TYPE, failCall, type GoFunction, type GoObject, goType, isGoObject, takes, type Value } from "./values.js";

const LARGE = [..."kMGTPEZY"];
const SMALL = [..."munpfazy"];

const fourDigits = (value: number): string => sprintf("%.4g", value);

function toFloat(value: Value): number {
  if (typeof value === "number" || typeof value === "bigint") return Number(value);
  if (isGoObject(value) && value.type === "time.Duration") return Number(value.nanos) / 1e9;
  if (typeof value !== "string") failCall(`can't convert ${goType(value)} to float`);
  return parseFloat64(value) ?? failCall(`strconv.ParseFloat: parsing ${quote(value)}: invalid syntax`);
}

/** NaN and the infinities are shown as they are. */
function showing(describe: (value: number) => string): GoFunction {
  return takes([ANY_TYPE], (typed: Value) => {
    const value = toFloat(typed);
    return Number.isFinite(value) ? describe(value) : show(value);
  });
}

function scaleDown(value: number, base: number, prefixes: string[]): string {
  let [rest, steps] = [value, 0];
  for (; Math.abs(rest) >= base && steps < prefixes.length; steps++) rest /= base;
  return fourDigits(rest) + (prefixes[steps - 1] ?? "");
}

function scaleUp(value: number): string {
  let [rest, steps] = [value, 0];
  for (; rest !== 0 && Math.abs(rest) < 1 && steps < SMALL.length; steps++) rest *= 1000;
  return fourDigits(rest) + (SMALL[steps - 1] ?? "");
}

function describeSeconds(value: number): string {
  if (Math.abs(value) < 60) return `${scaleUp(value)}s`;
  const whole = BigInt(Math.trunc(Math.abs(value)));
  const parts = [`${whole / 86400n}d`, `${(whole / 3600n) % 24n}h`, `${(whole / 60n) % 60n}m`, `${whole % 60n}s`];
  return (value < 0 ? "-" : "") + parts.slice(parts.findIndex((part) => part[0] !== "0")).join(" ");
}

function toNanos(seconds: number): bigint {
  if (!Number.isFinite(seconds)) failCall("value is NaN or Inf");
  if (Math.abs(seconds * 1e9) > 2 ** 63) {
    failCall(`${show(seconds)} cannot be represented as a nanoseconds timestamp since it overflows int64`);
  }
  return BigInt(Math.trunc(seconds * 1e9));
}

/** Prometheus keeps whole milliseconds. */
const toTime = (seconds: number): GoObject => goTime((toNanos(seconds) / 1_000_000n) * 1_000_000n, "*time.Time");

export const HUMANIZERS: Record<string, GoFunction> = {
  humanize: showing((value) => (Math.abs(value) < 1 ? scaleUp(value) : scaleDown(value, 1000, LARGE))),
  humanize1024: showing((value) =>
    scaleDown(
      value,
      1024,
      LARGE.map((prefix) => `${prefix}i`),
    ),
  ),
  humanizeDuration: showing(describeSeconds),
  humanizeTimestamp: showing((value) => toTime(value).text!),
  humanizePercentage: takes([ANY_TYPE], (value: Value) => `${fourDigits(toFloat(value) * 100)}%`),
  toTime: takes([ANY_TYPE], (value: Value) => toTime(toFloat(value))),
  toDuration: takes([ANY_TYPE], (value: Value) => goDuration(toNanos(toFloat(value)), "*time.Duration")),
};
