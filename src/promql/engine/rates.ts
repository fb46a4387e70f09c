import { memo } from "../memo.js";
import { slidingSum } from "./sliding.js";
import type { Windows } from "./windows.js";

/** In seconds, at each step: the time between a window's first and last samples, and how far to extend it each way. */
interface Extrapolation {
  sampled: Float64Array;
  before: Float64Array;
  after: Float64Array;
}

const extrapolationOf: (windows: Windows) => Extrapolation = memo(({ times, lo, hi, ends, range }) => {
  const sampled = new Float64Array(lo.length);
  const before = new Float64Array(lo.length);
  const after = new Float64Array(lo.length);
  for (let i = 0; i < lo.length; i++) {
    const gaps = hi[i]! - lo[i]! - 1;
    if (gaps < 1) continue;
    const end = ends.start + i * ends.step;
    const first = times[lo[i]!]!;
    const last = times[hi[i]! - 1]!;
    sampled[i] = (last - first) / 1000;
    const interval = sampled[i]! / gaps;
    before[i] = extension((first - (end - range)) / 1000, interval);
    after[i] = extension((end - last) / 1000, interval);
  }
  return { sampled, before, after };
}, new WeakMap());

/** A series that stops well short of the window's edge is taken to have lived for another half interval. */
function extension(toEdge: number, interval: number): number {
  return toEdge >= interval * 1.1 ? interval / 2 : toEdge;
}

/** The last value of each window less its first. */
function differences(values: Float64Array, { lo, hi }: Windows): Float64Array {
  const result = new Float64Array(lo.length);
  for (let i = 0; i < lo.length; i++) if (hi[i]! > lo[i]!) result[i] = values[hi[i]! - 1]! - values[lo[i]!]!;
  return result;
}

/** The samples in reach that are lower than the one before. */
export function findResets(values: Float64Array, { lo, hi }: Windows): number[] {
  const found: number[] = [];
  for (let k = lo[0]! + 1, end = hi.at(-1)!; k < end; k++) if (values[k]! < values[k - 1]!) found.push(k);
  return found;
}

/** Which of these events, each between a sample and the one before it, lie in each window. */
export function eventsInWindows(events: number[], windows: Windows): Pick<Windows, "lo" | "hi"> {
  const lo = new Int32Array(windows.lo.length);
  const hi = new Int32Array(lo.length);
  for (let i = 0, first = 0, next = 0; i < lo.length; i++) {
    while (next < events.length && events[next]! < windows.hi[i]!) next++;
    while (first < next && events[first]! <= windows.lo[i]!) first++;
    lo[i] = first;
    hi[i] = next;
  }
  return { lo, hi };
}

/** Adds back what the counter had reached before each reset. */
function addResets(increases: Float64Array, values: Float64Array, windows: Windows): void {
  const resets = findResets(values, windows);
  if (resets.length === 0) return;
  const lost = Float64Array.from(resets, (k) => values[k - 1]!);
  const { lo, hi } = eventsInWindows(resets, windows);
  const sums = resets.length > 32 && !windows.areCheap ? slidingSum(lost, { lo, hi }) : undefined;
  for (let i = 0; i < lo.length; i++) {
    if (sums) increases[i]! += sums[i]!;
    else for (let k = lo[i]!; k < hi[i]!; k++) increases[i]! += lost[k]!;
  }
}

/** `delta`, `increase` and `rate`: the change between a window's first and last samples, scaled up to the window. */
export function extrapolate(values: Float64Array, windows: Windows, kind: "delta" | "increase" | "rate"): Float64Array {
  const result = differences(values, windows);
  const isCounter = kind !== "delta";
  if (isCounter) addResets(result, values, windows);
  const { lo, range } = windows;
  const { sampled, before, after } = extrapolationOf(windows);
  const seconds = kind === "rate" ? Math.floor(range / 1000) + (range % 1000) / 1000 : 1;
  for (let i = 0; i < result.length; i++) {
    const change = result[i]!;
    if (change === 0) continue;
    const first = values[lo[i]!]!;
    let earlier = before[i]!;
    if (isCounter && change > 0 && first >= 0) {
      // A counter is not extended back to below zero.
      const toZero = sampled[i]! * (first / change);
      if (toZero < earlier) earlier = toZero;
    }
    result[i] = change * ((sampled[i]! + earlier + after[i]!) / sampled[i]! / seconds);
  }
  return result;
}
