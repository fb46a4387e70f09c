import { memo } from "../../base/memo.js";
import type { Labels, Series } from "./series.js";

/** Evenly spaced evaluation times, in Unix milliseconds. */
export interface Grid {
  start: number;
  step: number;
  count: number;
}

/** One series of a result, at each step of a grid. Columns share buffers, so they are never changed. */
export interface Column {
  labels: Labels;
  /** Meaningful only at the steps where `present` is 1. */
  values: Float64Array;
  present: Uint8Array;
}

export function gridTimes({ start, step, count }: Grid): Float64Array {
  const times = new Float64Array(count);
  for (let i = 0; i < count; i++) times[i] = start + i * step;
  return times;
}

/** The steps at which a column appears and disappears, in turn. */
export function presenceEdges(present: Uint8Array): number[] {
  const edges: number[] = [];
  for (let i = present.indexOf(1); i >= 0; i = present.indexOf(1 - present[i]!, i)) edges.push(i);
  return edges;
}

/** The entries at the present steps: a view if those are consecutive, else a copy. */
export function atPresentSteps(entries: Float64Array, present: Uint8Array): Float64Array {
  const first = present.indexOf(1);
  const end = present.lastIndexOf(1) + 1;
  const gap = present.indexOf(0, first);
  if (gap < 0 || gap >= end) return end - first === entries.length ? entries : entries.subarray(first, end);
  const kept = new Float64Array(end - first);
  let length = 0;
  for (let i = first; i < end; i++) if (present[i]) kept[length++] = entries[i]!;
  return kept.subarray(0, length);
}

/** The series that a recording rule would write: a sample at each present step, and a staleness marker after a run. */
export function toSeries(
  columns: readonly Column[],
  grid: Grid,
  labelsOf: (column: Column) => Labels = (column) => column.labels,
): Series[] {
  if (columns.length === 0) return [];
  const steps = gridTimes(grid);
  const shapes = new Map<string, Pick<Series, "times" | "staleAt">>();
  // Columns that come and go together share their times, and so their window arithmetic.
  const shapeOf = memo((present: Uint8Array) => {
    const edges = presenceEdges(present);
    const staleAt = edges.filter((i) => !present[i]).map((i) => steps[i]!);
    return memo(() => ({ times: atPresentSteps(steps, present), staleAt }), shapes)(edges.join());
  });
  return columns.map((column) => {
    const { times, staleAt } = shapeOf(column.present);
    return { labels: labelsOf(column), times, values: atPresentSteps(column.values, column.present), staleAt };
  });
}
