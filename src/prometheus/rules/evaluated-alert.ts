import type { Column } from "../promql/column.js";
import type { Labels } from "../promql/series.js";
import type { Sample } from "./output-series.js";

/** A sample that the expression returned, and when. */
export interface AlertSample extends Sample {
  at: number;
}

/** Consecutive steps of one column, the first of them at time `at`. */
interface Stretch {
  column: Column;
  first: number;
  last: number;
  at: number;
}

/** One alert, from the evaluation that first found it to the one that ended it. */
export interface EvaluatedAlert {
  labels: Labels;
  pendingAt: number;
  firedAt?: number;
  endedAt?: number;
  /** Where the expression returned it, so that annotations can be rendered for any time, and only if asked for. */
  stretches: Stretch[];
}

export function addSample({ stretches }: EvaluatedAlert, column: Column, i: number, at: number): void {
  const latest = stretches.at(-1);
  if (latest?.column === column && latest.last === i - 1) latest.last = i;
  else stretches.push({ column, first: i, last: i, at });
}

/** The last one at or before `time`, for a rule that is evaluated every `interval`. */
export function lastAlertSample({ stretches }: EvaluatedAlert, time: number, interval: number): AlertSample {
  const { column, first, last, at } = stretches.findLast((stretch) => stretch.at <= time)!;
  const steps = Math.min(last - first, Math.floor((time - at) / interval));
  return { at: at + steps * interval, labels: column.labels, value: column.values[first + steps]! };
}
