import type { Selector } from "../ast.js";
import type { Grid } from "../column.js";
import type { EvalContext } from "../engine/context.js";
import type { Span } from "../error.js";
import { formatFloat } from "../floats.js";
import type { Series } from "../series.js";

/** From the most telling to the least. Of the two sides of an `or`, the one with the earlier cause is reported. */
export const CAUSES = [
  "not_evaluated",
  "evaluation_error",
  "sparse_samples",
  "flapping",
  "changing_labels",
  "too_brief",
  "labels_differ",
  "never_together",
  "suppressed",
  "bound_spelling",
  "too_few_samples",
  "born_counter",
  "not_a_number",
  "top_bucket",
  "no_buckets",
  "empty_term",
  "survivor",
  "vanished",
  "threshold",
  "frozen",
  "no_such_label",
  "no_samples",
  "no_such_metric",
  "native",
  "still_present",
  "no_result",
] as const;

export interface QueryContext extends EvalContext {
  /** A time in the reader's terms: "4m after the fault began". */
  when(time: number): string;
}

export interface Explanation extends Span {
  cause: (typeof CAUSES)[number];
  message: string;
  hint?: string;
  /** The selector in which the cause lies, if it does. A recording rule may be what feeds it. */
  selector?: Selector;
  /** How far a value stayed from its threshold, as a share of the larger of the two. */
  shortfall?: number;
}

export function because(cause: Explanation["cause"], at: Span, message: string, hint?: string): Explanation {
  return { cause, from: at.from, to: at.to, message, ...(hint && { hint }) };
}

/** Four digits, or as many as it takes to tell the value from `other`. */
export function showNumber(value: number, other?: number): string {
  if (Number.isInteger(value)) return formatFloat(value, Math.abs(value) < 1e15 ? "f" : "g");
  let digits = 4;
  while (digits < 17 && value !== other && value.toPrecision(digits) === other?.toPrecision(digits)) digits++;
  return formatFloat(Number(value.toPrecision(digits)), "g");
}

export function showList(items: string[], most = 5): string {
  const rest = items.length - most;
  return items.slice(0, most).join(", ") + (rest > 0 ? `, and ${rest} more` : "");
}

export function lastTime({ start, step, count }: Grid): number {
  return start + (count - 1) * step;
}

/** The median time between a series' samples. */
export function sampleInterval({ times }: Series): number | undefined {
  const gaps = times.subarray(1).map((time, i) => time - times[i]!);
  return gaps.sort()[(gaps.length - 1) >> 1];
}
