import { formatDuration } from "../../../base/duration.js";
import { type Binary, children, type Expr, exprType, type RangeSelector } from "../ast.js";
import { atPresentSteps } from "../column.js";
import type { EvalContext } from "../engine/context.js";
import { bucketBound } from "../engine/histogram.js";
import { selectRange, subqueryContext } from "../engine/select.js";
import { because, type Explanation } from "./explanation.js";

function contextWithin(expr: Expr, context: EvalContext): EvalContext {
  return expr.kind === "subquery" ? subqueryContext(expr, context) : context;
}

function holdsNaN(expr: Expr, context: EvalContext): boolean {
  if (exprType(expr) === "string" || context.grid.count <= 0) return false;
  if (expr.kind === "subquery") return holdsNaN(expr.expr, contextWithin(expr, context));
  const runs =
    expr.kind === "range"
      ? selectRange(expr, context).map(({ series, windows }) =>
          series.values.subarray(windows.lo[0], windows.hi.at(-1)),
        )
      : context.vector(expr).map(({ values, present }) => atPresentSteps(values, present));
  return runs.some((values) => values.includes(Number.NaN));
}

/** The parts that hold NaN, from `expr` in to the one that made it. */
function trace(expr: Expr, context: EvalContext): { expr: Expr; context: EvalContext }[] {
  const inner = contextWithin(expr, context);
  const source = expr.kind === "range" ? undefined : children(expr).find((child) => holdsNaN(child, inner));
  return [{ expr, context }, ...(source ? trace(source, inner) : [])];
}

function withoutNaN(expr: Expr): Expr {
  const { from, to } = expr;
  if (expr.kind === "range") {
    return {
      kind: "subquery",
      expr: withoutNaN(expr.selector),
      range: expr.range,
      step: undefined,
      offset: 0,
      from,
      to,
    };
  }
  if (exprType(expr) === "scalar") return expr;
  const right: Expr = { kind: "number", value: -Infinity, from, to };
  const matching = { keep: false, names: [] };
  return {
    kind: "binary",
    op: ">=",
    left: expr,
    right,
    bool: false,
    matching,
    group: undefined,
    type: "vector",
    from,
    to,
  };
}

function replaceChild(parent: Expr, child: Expr, replacement: Expr): Expr {
  const swap = (part: unknown): unknown => (Array.isArray(part) ? part.map(swap) : part === child ? replacement : part);
  return Object.fromEntries(Object.entries(parent).map(([key, part]) => [key, swap(part)])) as unknown as Expr;
}

function describeOrigin(origin: Expr, context: EvalContext): [message: string, hint?: string] {
  if (origin.kind === "binary" && origin.op === "/") {
    return ["this is 0/0, which is NaN, while there is no traffic", "Divide by (… > 0), which drops the idle moments."];
  }
  if (origin.kind === "call" && origin.name === "scalar") return ["scalar() is NaN unless it gets exactly one series"];
  if (origin.kind === "call" && origin.name === "histogram_quantile") {
    const isWhole = context.vector(origin.args[1]!).some((bucket) => bucketBound(bucket) === Infinity);
    return [`the quantile is NaN, because ${isWhole ? "its buckets counted nothing" : 'there is no le="+Inf" bucket'}`];
  }
  return [origin.kind === "selector" || origin.kind === "range" ? "its samples include NaN" : "this comes to NaN"];
}

/** NaN is the cause if there is no other value to compare, or if the comparison would hold were it left out. */
export function notANumber(comparison: Binary, isAllNaN: boolean, context: EvalContext): Explanation | undefined {
  const path = trace(comparison, context);
  if (path.length === 1) return undefined;
  const parts = path.map(({ expr }) => expr);
  const origin = parts.at(-1)!;
  const mended = parts
    .slice(0, -1)
    .reduceRight((inner, parent, i) => replaceChild(parent, parts[i + 1]!, inner), withoutNaN(origin));
  if (!isAllNaN && context.vector(mended).length === 0) return undefined;
  let [message, hint] = describeOrigin(origin, path.at(-1)!.context);
  const window = parts.find((part): part is RangeSelector => "range" in part);
  if (window) {
    message += `; one NaN spreads through the whole ${formatDuration(window.range)} window`;
    hint = `Take the rates over the whole ${formatDuration(window.range)}, and divide afterwards.`;
  }
  const selector = origin.kind === "range" ? origin.selector : origin.kind === "selector" ? origin : undefined;
  const explanation = because("not_a_number", origin, `${message}, and NaN fails the comparison`, hint);
  return { ...explanation, ...(selector && { selector }) };
}
