import { asserted, collectLimits, denied, integerRange, type Solution } from "./answer.js";
import { all, type Formula } from "./formula.js";
import { holds } from "./holds.js";

const TRIES = 100;

export function solveNumber(facts: Formula[], isInteger: boolean): Solution {
  const divisors = asserted(facts, "multipleOf").map(({ divisor }) => divisor);
  if (!isInteger && divisors.some(Number.isInteger)) return "none";
  const steps = isInteger ? [...divisors, 1] : divisors;
  const isImplied = (divisor: number): boolean => steps.some((step) => Number.isInteger(step / divisor));
  if (denied(facts, "multipleOf").some(({ divisor }) => isImplied(divisor))) return "none";

  const { min, max } = isInteger ? integerRange(facts, Number.NEGATIVE_INFINITY) : intervalOf(facts);
  if (min > max) return "none";
  const whole = all(facts);
  const tries = TRIES + denied(facts, "enum").reduce((sum, { values }) => sum + values.length, 0);
  const start = Math.min(Math.max(isInteger ? 1 : 0.5, min), max);
  // Past 2^53 JSON parsers disagree about what a number is, so such a value shows nothing.
  if (Math.abs(start) > Number.MAX_SAFE_INTEGER) return "unknown";
  const strides = isInteger ? [1, ...divisors] : [...divisors, 0.5, 0.1, 0.001, (max - min) / 7];
  for (const value of around(start, strides, tries)) {
    const isOfType = Number.isInteger(value) === isInteger && Math.abs(value) <= Number.MAX_SAFE_INTEGER;
    if (isOfType && holds(whole, value)) return { value: value + 0 };
  }
  return min === max || (isInteger && max - min < tries) ? "none" : "unknown";
}

function intervalOf(facts: Formula[]): { min: number; max: number } {
  const limits = collectLimits(facts);
  return {
    min: Math.max(...limits.filter(({ isMin }) => isMin).map(({ limit }) => limit)),
    max: Math.min(...limits.filter(({ isMin }) => !isMin).map(({ limit }) => limit)),
  };
}

/** The start, then the multiples of each stride outward from it. */
function* around(start: number, strides: number[], tries: number): Generator<number> {
  yield start;
  for (const stride of strides.filter((size) => size > 0 && Number.isFinite(size))) {
    const nearest = Math.round(start / stride);
    for (let distance = 0; distance < tries; distance++) {
      for (const count of [nearest + distance, nearest - distance]) yield Number((count * stride).toPrecision(16));
    }
  }
}
