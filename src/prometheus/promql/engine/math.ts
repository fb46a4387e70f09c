import { DAY } from "../../../base/duration.js";

/** The calendar repeats, weekdays included, every 400 years. That takes it further than a Date reaches. */
const CYCLE_SECONDS = 146_097 * 86_400;
const date = new Date(0);

/** Go turns a float that no 64-bit integer can hold into this instant. */
function wholeSeconds(value: number): number {
  return Math.abs(value) < 2 ** 63 ? Math.trunc(value) : 2 ** 63;
}

function dateOf(seconds: number): Date {
  date.setTime((wholeSeconds(seconds) % CYCLE_SECONDS) * 1000);
  return date;
}

function daysInMonth(seconds: number): number {
  const day = dateOf(seconds);
  day.setUTCMonth(day.getUTCMonth() + 1, 0);
  return day.getUTCDate();
}

/** Go's `math.Min`, in which -Inf beats NaN. */
function least(a: number, b: number): number {
  return a === -Infinity || b === -Infinity ? -Infinity : Math.min(a, b);
}

function greatest(a: number, b: number): number {
  return -least(-a, -b);
}

/** Go splits off the exponent first, which decides the last digit. */
function log2(value: number): number {
  const rough = Math.log2(value);
  if (!(Math.abs(rough) < 1000) || Number.isInteger(rough)) return rough;
  const exponent = Math.floor(rough) + 1;
  return exponent + Math.log(value / 2 ** exponent) * Math.LOG2E;
}

/** The functions of one sample at a time, given the call's scalar arguments at that step. */
export const OF_EACH_SAMPLE: Record<string, (value: number, first: number, second: number) => number> = {
  abs: Math.abs,
  acos: Math.acos,
  acosh: Math.acosh,
  asin: Math.asin,
  asinh: Math.asinh,
  atan: Math.atan,
  atanh: Math.atanh,
  ceil: Math.ceil,
  clamp: (value, min, max) => greatest(min, least(max, value)),
  clamp_max: least,
  clamp_min: greatest,
  cos: Math.cos,
  cosh: Math.cosh,
  day_of_month: (seconds) => dateOf(seconds).getUTCDate(),
  day_of_week: (seconds) => dateOf(seconds).getUTCDay(),
  day_of_year: (seconds) => 1 + (dateOf(seconds).getTime() - date.setUTCMonth(0, 1)) / DAY,
  days_in_month: daysInMonth,
  deg: (value) => (value * 180) / Math.PI,
  exp: Math.exp,
  floor: Math.floor,
  hour: (seconds) => dateOf(seconds).getUTCHours(),
  ln: Math.log,
  log10: (value) => Math.log(value) * Math.LOG10E,
  log2,
  minute: (seconds) => dateOf(seconds).getUTCMinutes(),
  month: (seconds) => dateOf(seconds).getUTCMonth() + 1,
  rad: (value) => (value * Math.PI) / 180,
  round: (value, nearest) => Math.floor(value * (1 / nearest) + 0.5) / (1 / nearest),
  sgn: Math.sign,
  sin: Math.sin,
  sinh: Math.sinh,
  sqrt: Math.sqrt,
  tan: Math.tan,
  tanh: Math.tanh,
  year: (seconds) => dateOf(seconds).getUTCFullYear() + 400 * Math.trunc(wholeSeconds(seconds) / CYCLE_SECONDS),
};
