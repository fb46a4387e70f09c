import { groupBy, memo } from "../../../base/memo.js";
import type { Call } from "../ast.js";
import type { Column } from "../column.js";
import { parseFloat64 } from "../floats.js";
import { dropLabels, labelKey, labelValue } from "../labels.js";
import type { Labels } from "../series.js";
import type { EvalContext } from "./context.js";
import { dropNames } from "./labelsets.js";
import { anyPresent } from "./presence.js";
import { zeros } from "./scratch.js";
import { outOfRangeQuantile } from "./statistics.js";

/** A classic histogram at one step: its first `length` upper bounds in order, and their cumulative counts. */
interface Buckets {
  bounds: Float64Array;
  counts: Float64Array;
  length: number;
}

export function bucketBound({ labels }: Pick<Column, "labels">): number | undefined {
  return parseFloat64(labelValue(labels, "le"));
}

const withoutBound: (labels: Labels) => Labels = memo((labels) => dropLabels(labels, ["le"]), new WeakMap());

/** Counts can't fall as bounds rise, and a rise within rounding error is none. */
function smooth({ counts, length }: Buckets): void {
  for (let b = 1; b < length; b++) {
    const rise = counts[b]! - counts[b - 1]!;
    const scale = Math.min(Math.abs(counts[b]!) + Math.abs(counts[b - 1]!), Number.MAX_VALUE);
    if (rise < 0 || rise / scale < 1e-12) counts[b] = counts[b - 1]!;
  }
}

function quantile(q: number, buckets: Buckets): number {
  if (!(q >= 0 && q <= 1)) return outOfRangeQuantile(q);
  const { bounds, counts, length } = buckets;
  const top = length - 1;
  smooth(buckets);
  if (top < 1 || bounds[top] !== Infinity || counts[top] === 0) return Number.NaN;
  const rank = q * counts[top]!;
  let b = 0;
  for (let end = top; b < end; ) {
    const middle = (b + end) >>> 1;
    if (counts[middle]! >= rank) end = middle;
    else b = middle + 1;
  }
  if (b === top) return bounds[top - 1]!;
  if (b === 0 && bounds[0]! <= 0) return bounds[0]!;
  const floor = b === 0 ? 0 : bounds[b - 1]!;
  const below = b === 0 ? 0 : counts[b - 1]!;
  return floor + (bounds[b]! - floor) * ((rank - below) / (counts[b]! - below));
}

/** How many observations lie below `value`, if each bucket's are evenly spread. */
function rankOf(value: number, { bounds, counts, length }: Buckets): number {
  const total = counts[length - 1]!;
  for (let b = 0, floor = -Infinity, below = 0; b < length; floor = bounds[b]!, below = counts[b++]!) {
    if (floor < value && bounds[b]! <= value) continue;
    const rank = floor >= value ? below : below + ((counts[b]! - below) * (value - floor)) / (bounds[b]! - floor);
    return Math.min(rank, total);
  }
  return total;
}

function fraction(lower: number, upper: number, buckets: Buckets): number {
  const total = buckets.counts[buckets.length - 1]!;
  const isWhole = buckets.bounds[buckets.length - 1] === Infinity;
  if (!isWhole || total === 0 || Number.isNaN(lower) || Number.isNaN(upper)) return Number.NaN;
  return lower >= upper ? 0 : (rankOf(upper, buckets) - rankOf(lower, buckets)) / total;
}

function readHistogram(members: Column[], count: number, read: (buckets: Buckets, step: number) => number): Column {
  const sorted = members.map((column) => ({ bound: bucketBound(column)!, column })).sort((a, b) => a.bound - b.bound);
  const buckets = { bounds: zeros(Float64Array, sorted.length), counts: zeros(Float64Array, sorted.length), length: 0 };
  const { bounds, counts } = buckets;
  const values = zeros(Float64Array, count);
  for (let i = 0; i < count; i++) {
    let length = 0;
    for (const { bound, column } of sorted) {
      if (!column.present[i]) continue;
      // le="1" and le="1.0" are one bucket.
      if (length > 0 && bounds[length - 1] === bound) counts[length - 1]! += column.values[i]!;
      else {
        bounds[length] = bound;
        counts[length++] = column.values[i]!;
      }
    }
    buckets.length = length;
    if (length > 0) values[i] = read(buckets, i);
  }
  return { labels: withoutBound(members[0]!.labels), values, present: anyPresent(members, count) };
}

/** `histogram_quantile` and `histogram_fraction`, of classic histograms. */
export function evaluateHistogram(call: Call, context: EvalContext): Column[] {
  const [first, second] = call.args.slice(0, -1).map((arg) => context.scalar(arg)) as [Float64Array, Float64Array?];
  const buckets = context.vector(call.args.at(-1)!).filter((column) => bucketBound(column) !== undefined);
  // In version 2, histogram_fraction reads only native histograms.
  if (second && context.major === 2) return [];
  const columns = [...groupBy(buckets, ({ labels }) => labelKey(withoutBound(labels))).values()].map((members) =>
    readHistogram(members, context.grid.count, (histogram, i) =>
      second ? fraction(first[i]!, second[i]!, histogram) : quantile(first[i]!, histogram),
    ),
  );
  return dropNames(columns, call, context);
}
