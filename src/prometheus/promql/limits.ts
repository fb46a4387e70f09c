// What an expression can never give, whatever the samples' values. The caller knows the series: from data, or from a model.
import type { Call, Comparison, Expr, Selector } from "./ast.js";
import { samplesNeeded } from "./engine/over-time.js";
import { parseFloat64 } from "./floats.js";
import type { Matcher } from "./matchers.js";
import { constantValue } from "./thresholds.js";

/** The most that a quantile can be, after any change of unit, and the highest finite bound that makes it so. */
export interface Ceiling {
  value: number;
  bound: number;
  metric?: string;
}

export interface Histograms {
  /** Of each histogram in the argument of `histogram_quantile`; undefined for one whose buckets are unknown. */
  topBuckets(buckets: Expr): (Omit<Ceiling, "value"> | undefined)[];
  /** The expressions of the rules that record what a selector reads. */
  recordedBy?(selector: Selector): Expr[];
}

const KEEP_THE_CEILING = [
  ...["min", "max", "avg", "topk", "bottomk"],
  ...["min_over_time", "max_over_time", "avg_over_time", "last_over_time"],
];

/** What keeps a quantile from ever passing `value op threshold`: it can't exceed the highest finite bound. */
export function blockingCeiling(
  { value, op, threshold }: { value: Expr; op: Comparison; threshold: number },
  histograms: Histograms,
): Ceiling | undefined {
  const ceiling = op.startsWith(">") ? findCeiling(value, histograms, []) : undefined;
  return ceiling && (op === ">" ? threshold >= ceiling.value : threshold > ceiling.value) ? ceiling : undefined;
}

/** `followed` holds the recording rules' expressions on the way here, as rules may read each other. */
function findCeiling(expr: Expr, histograms: Histograms, followed: Expr[]): Ceiling | undefined {
  const inner = (part: Expr): Ceiling | undefined => findCeiling(part, histograms, followed);
  if (expr.kind === "call" && expr.name === "histogram_quantile") {
    const tops = constantValue(expr.args[0]!)! <= 1 ? histograms.topBuckets(expr.args[1]!) : [];
    return highest(tops.map((top) => top && { ...top, value: top.bound }));
  }
  if (expr.kind === "call" && KEEP_THE_CEILING.includes(expr.name)) return inner(expr.args[0]!);
  if (expr.kind === "aggregation" && KEEP_THE_CEILING.includes(expr.op)) return inner(expr.expr);
  if (expr.kind === "subquery") return inner(expr.expr);
  if (expr.kind === "range") return inner(expr.selector);
  if (expr.kind === "selector") {
    const recorded = histograms.recordedBy?.(expr) ?? [];
    if (recorded.some((one) => followed.includes(one))) return undefined;
    return highest(recorded.map((one) => findCeiling(one, histograms, [...followed, one])));
  }
  if (expr.kind !== "binary" || (expr.op !== "*" && expr.op !== "/")) return undefined;
  const [right, left] = [constantValue(expr.right), expr.op === "*" ? constantValue(expr.left) : undefined];
  const factor = right ?? left ?? 0;
  const scaled = factor > 0 ? inner(right === undefined ? expr.right : expr.left) : undefined;
  return scaled && { ...scaled, value: expr.op === "*" ? scaled.value * factor : scaled.value / factor };
}

/** Unknown if any is. */
function highest(ceilings: (Ceiling | undefined)[]): Ceiling | undefined {
  return ceilings.includes(undefined) ? undefined : ceilings.toSorted((a, b) => b!.value - a!.value)[0];
}

/** These give a result from one sample, but it is always 0. */
const COUNT_DIFFERENCES = ["changes", "resets"];

export interface ShortWindow {
  /** How many samples the function needs, and how often the window holds that many. */
  samples: number;
  holds: "never" | "sometimes";
  /** A range that survives a missed scrape. */
  enough: number;
}

/** Undefined if a window of `range` always holds what the function needs, of samples that come every `interval`. */
export function shortWindow(call: Call, range: number, interval: number): ShortWindow | undefined {
  const samples = COUNT_DIFFERENCES.includes(call.name) ? 2 : samplesNeeded(call);
  if (range >= samples * interval) return undefined;
  return { samples, holds: range <= (samples - 1) * interval ? "never" : "sometimes", enough: 4 * interval };
}

/** Among a label's values, the bound that the matcher means but spells another way, as "1" for "1.0". */
export function storedSpelling(matcher: Matcher, values: string[]): string | undefined {
  if (matcher.name !== "le" && matcher.name !== "quantile") return undefined;
  return values.find((value) => {
    const number = parseFloat64(value);
    if (number === undefined) return false;
    return matcher.op === "=" ? number === parseFloat64(matcher.value) : matcher.test(String(number));
  });
}
