import { zeros } from "./scratch.js";
import { slidingSum } from "./sliding.js";
import type { Extrapolation, Windows } from "./windows.js";

function extrapolationOf({ times, lo, hi, ends, range }: Windows): Extrapolation {
  const sampled = zeros(Float64Array, lo.length);
  const before = zeros(Float64Array, lo.length);
  const after = zeros(Float64Array, lo.length);
  const factor = zeros(Float64Array, lo.length);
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
    factor[i] = (sampled[i]! + before[i]! + after[i]!) / sampled[i]!;
  }
  return { sampled, before, after, factor };
}

/** A series that stops well short of the window's edge is taken to have lived for another half interval. */
function extension(toEdge: number, interval: number): number {
  return toEdge >= interval * 1.1 ? interval / 2 : toEdge;
}

/** The last value of each window less its first. */
function fillDifferences(result: Float64Array, values: Float64Array, { lo, hi }: Windows): void {
  for (let i = 0; i < lo.length; i++) if (hi[i]! > lo[i]!) result[i] = values[hi[i]! - 1]! - values[lo[i]!]!;
}

/** The samples in reach that are lower than the one before. */
export function findResets(values: Float64Array, { lo, hi }: Windows): number[] {
  const found: number[] = [];
  for (let k = lo[0]! + 1, end = hi.at(-1)!; k < end; k++) if (values[k]! < values[k - 1]!) found.push(k);
  return found;
}

/** Which of these events, each between a sample and the one before it, lie in each window. */
export function eventsInWindows(events: number[], windows: Windows): Pick<Windows, "lo" | "hi"> {
  const lo = zeros(Int32Array, windows.lo.length);
  const hi = zeros(Int32Array, lo.length);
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

/** Scales each change up to its window, and divides it by `seconds`. */
function scaleChanges(
  changes: Float64Array,
  values: Float64Array,
  lo: Int32Array,
  { sampled, before, after, factor }: Extrapolation,
  isCounter: boolean,
  seconds: number,
): void {
  for (let i = 0; i < changes.length; i++) {
    const change = changes[i]!;
    if (change === 0) continue;
    const first = values[lo[i]!]!;
    let scale = factor[i]!;
    // A counter is not extended back to below zero. It is seldom near, which shows without a division.
    if (isCounter && change > 0 && first >= 0 && sampled[i]! * first <= 2 * before[i]! * change) {
      scale = (sampled[i]! + Math.min(sampled[i]! * (first / change), before[i]!) + after[i]!) / sampled[i]!;
    }
    changes[i] = change * (scale / seconds);
  }
}

/** `delta`, `increase` and `rate`: the change between a window's first and last samples, scaled up to the window. */
export function extrapolate(values: Float64Array, windows: Windows, kind: "delta" | "increase" | "rate"): Float64Array {
  const { lo, range } = windows;
  const result = zeros(Float64Array, lo.length);
  fillDifferences(result, values, windows);
  if (kind !== "delta") addResets(result, values, windows);
  const seconds = kind === "rate" ? Math.floor(range / 1000) + (range % 1000) / 1000 : 1;
  windows.extrapolation ??= extrapolationOf(windows);
  scaleChanges(result, values, lo, windows.extrapolation, kind !== "delta", seconds);
  return result;
}
