import { formatDuration } from "../../../base/duration.js";
import {
  type Binary,
  type Call,
  children,
  type Expr,
  exprType,
  isComparison,
  isRange,
  isSetOperator,
  type RangeSelector,
  type Subquery,
} from "../ast.js";
import { matchVectors } from "../engine/binary.js";
import { samplesNeeded } from "../engine/over-time.js";
import { selectRange, subqueryContext } from "../engine/select.js";
import { formatSeries } from "../labels.js";
import { shortWindow } from "../limits.js";
import { findSelectors } from "../reads.js";
import { NATIVE_HISTOGRAM_FUNCTIONS } from "../syntax/signatures.js";
import { whyFalse } from "./comparison.js";
import { because, CAUSES, type Explanation, type QueryContext, sampleInterval, showList } from "./explanation.js";
import { whyUnpaired } from "./matching.js";
import { lostSeries, whyNoSamples } from "./selector.js";

function tooFewSamples(call: Call, range: RangeSelector | Subquery, interval: number | undefined): Explanation {
  const short = interval === undefined ? undefined : shortWindow(call, range.range, interval);
  const needed = (short?.samples ?? samplesNeeded(call)) === 2 ? "two samples" : "a sample";
  const holds = `${call.name}() needs ${needed}, and its ${formatDuration(range.range)} window holds fewer`;
  if (interval === undefined) return because("too_few_samples", range, `${holds}: the series has only one`);
  if (!short) return because("too_few_samples", range, `${holds}: the series begins, ends or has a gap there`);
  const hint = `Use a range of at least four intervals: [${formatDuration(short.enough)}].`;
  return because("too_few_samples", range, `${holds}: they come every ${formatDuration(interval)}`, hint);
}

function whyRangeEmpty(call: Call, range: RangeSelector | Subquery, context: QueryContext): Explanation {
  if (range.kind === "subquery") {
    const inner = subqueryContext(range, context);
    const isEmpty = inner.grid.count > 0 && inner.vector(range.expr).length === 0;
    return isEmpty ? whyEmpty(range.expr, inner) : tooFewSamples(call, range, inner.grid.step);
  }
  const { selector } = range;
  const [seen] = selectRange(range, context);
  const intervals = context.store.select(selector.matchers).flatMap((series) => sampleInterval(series) ?? []);
  const shortest = intervals.sort((a, b) => a - b)[0];
  const isTooShort = shortest !== undefined && shortWindow(call, range.range, shortest);
  if (isTooShort || (seen && lostSeries(selector, context).length === 0)) return tooFewSamples(call, range, shortest);
  return whyNoSamples(selector, context);
}

function whyNotAbsent(call: Call, context: QueryContext): Explanation {
  const arg = call.args[0]!;
  const found = isRange(arg) ? selectRange(arg, context).map(({ series }) => series) : context.vector(arg);
  const lost = findSelectors(arg).flatMap(({ selector }) => lostSeries(selector, context));
  const gone = lost.map(({ labels }) => formatSeries(labels));
  const survivors = found.map(({ labels }) => formatSeries(labels)).filter((name) => !gone.includes(name));
  if (gone.length > 0 && survivors.length > 0) {
    const message = `${showList(gone, 1)} vanished, but ${call.name}() is hidden by a survivor: ${survivors[0]}`;
    const hint = "It fires only when every series is gone. Compare with what should be there: expected unless on(…) x.";
    return because("survivor", call, message, hint);
  }
  const message =
    gone.length > 0
      ? `${showList(gone, 1)} vanished, but its last sample was still within reach of ${call.name}()`
      : `${call.name}() gives nothing while there is a series, and ${showList(survivors, 1)} stayed`;
  return because("still_present", call, message);
}

function whyCallEmpty(call: Call, context: QueryContext): Explanation | undefined {
  if (call.name.startsWith("absent")) return whyNotAbsent(call, context);
  const range = call.args.find(isRange);
  if (range) return whyRangeEmpty(call, range, context);
  if (NATIVE_HISTOGRAM_FUNCTIONS.includes(call.name) || (call.name === "histogram_fraction" && context.major === 2)) {
    const message = `${call.name}() reads only native histograms, and there are none here`;
    return because("native", call, message, "Use the classic _bucket, _count and _sum series.");
  }
  const buckets = call.args.at(-1)!;
  if (!call.name.startsWith("histogram_") || context.vector(buckets).length === 0) return undefined;
  const hint = "Read the _bucket series, and keep le when aggregating: sum by (le).";
  return because("no_buckets", buckets, `${call.name}() needs series with an le label, and these have none`, hint);
}

function moreTelling(a: Explanation, b: Explanation): Explanation {
  const order = CAUSES.indexOf(a.cause) - CAUSES.indexOf(b.cause) || (a.shortfall ?? 0) - (b.shortfall ?? 0);
  return order <= 0 ? a : b;
}

function emptyTerm(inner: Explanation, op: string): Explanation {
  if (!["no_such_label", "no_such_metric", "no_samples"].includes(inner.cause)) return inner;
  const hint = 'Select all the terms in one selector, or give this one a default with "or vector(0)".';
  const message = `${inner.message}; one empty term makes the whole "${op}" empty`;
  return { ...inner, cause: "empty_term", message, hint: [inner.hint, hint].join(" ").trim() };
}

function whyBinaryEmpty(expr: Binary, context: QueryContext): Explanation {
  const { op } = expr;
  if (op === "or") return moreTelling(whyEmpty(expr.left, context), whyEmpty(expr.right, context));
  const [left, right] = [context.vector(expr.left), context.vector(expr.right)];
  if (left.length === 0 || right.length === 0) {
    const inner = whyEmpty(left.length === 0 ? expr.left : expr.right, context);
    const other = left.length === 0 ? expr.right : expr.left;
    const isLoneTerm = (op === "+" || op === "-") && left.length + right.length > 0 && exprType(other) === "vector";
    return isLoneTerm ? emptyTerm(inner, op) : inner;
  }
  const pairs = isSetOperator(op) ? [] : matchVectors(expr, context);
  return pairs.length > 0 && isComparison(op) ? whyFalse(expr, op, pairs, context) : whyUnpaired(expr, left, right);
}

/** Why a vector expression gave nothing at any step, found in its innermost part that is to blame. */
export function whyEmpty(expr: Expr, context: QueryContext): Explanation {
  if (expr.kind === "selector") return whyNoSamples(expr, context);
  if (expr.kind === "binary") return whyBinaryEmpty(expr, context);
  const own = expr.kind === "call" ? whyCallEmpty(expr, context) : undefined;
  if (own) return own;
  const operand = children(expr).find((child) => exprType(child) === "vector" && context.vector(child).length === 0);
  return operand
    ? whyEmpty(operand, context)
    : because("no_result", expr, "with these arguments, this keeps no series");
}
