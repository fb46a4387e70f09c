import { LIMITS } from "../../../base/limits.js";
import { memo } from "../../../base/memo.js";
import type { Aggregation, StringLiteral } from "../ast.js";
import type { Column } from "../column.js";
import { PromqlError } from "../error.js";
import { formatFloat } from "../floats.js";
import { labelKey, withLabels } from "../labels.js";
import type { Labels } from "../series.js";
import { type EvalContext, fail, failEveryStep } from "./context.js";
import { groupColumns, projection } from "./labelsets.js";
import { anyPresent } from "./presence.js";
import { isLabelName } from "./relabel.js";
import { zeros } from "./scratch.js";
import { corrected, extreme, roundoff, runningMean, SortedValues, summedMean, variance } from "./statistics.js";

function sumOf(members: Column[], { grid: { count }, major }: EvalContext): Float64Array {
  const sums = zeros(Float64Array, count).fill(major === 2 ? -0 : 0);
  const errors = zeros(Float64Array, count);
  for (const { values, present } of members) addInto(sums, errors, values, present);
  if (major === 3) for (let i = 0; i < count; i++) sums[i] = corrected(sums[i]!, errors[i]!);
  return sums;
}

function addInto(sums: Float64Array, errors: Float64Array, values: Float64Array, present: Uint8Array): void {
  for (let i = 0; i < sums.length; i++) {
    if (!present[i]) continue;
    const sum = sums[i]! + values[i]!;
    errors[i]! += roundoff(sums[i]!, values[i]!, sum);
    sums[i] = sum;
  }
}

/** Reduces the values that are present at each step, which `reduce` finds at the start of its array. */
function reduceSteps(
  members: Column[],
  count: number,
  reduce: (values: Float64Array, length: number, step: number) => number,
): Float64Array {
  const result = zeros(Float64Array, count);
  const gathered = zeros(Float64Array, members.length);
  for (let i = 0; i < count; i++) {
    let length = 0;
    for (const { values, present } of members) if (present[i]) gathered[length++] = values[i]!;
    if (length > 0) result[i] = reduce(gathered, length, i);
  }
  return result;
}

function reduceGroup(
  op: string,
  members: Column[],
  params: Float64Array | undefined,
  context: EvalContext,
): Float64Array {
  const { count } = context.grid;
  switch (op) {
    case "sum":
      return sumOf(members, context);
    case "group":
      return zeros(Float64Array, count).fill(1);
    case "count":
      return reduceSteps(members, count, (_, length) => length);
    case "min":
    case "max": {
      const sign = op === "max" ? 1 : -1;
      const best = zeros(Float64Array, count).fill(Number.NaN);
      for (const { values, present } of members) {
        for (let i = 0; i < count; i++) if (present[i]) best[i] = extreme(best[i]!, values[i]!, sign);
      }
      return best;
    }
    case "avg":
      return reduceSteps(members, count, (values, length) =>
        context.major === 3 ? summedMean(values, 0, length) : runningMean(values, 0, length, false),
      );
    case "quantile": {
      const sorted = new SortedValues(members.length);
      return reduceSteps(members, count, (values, length, i) => sorted.reset(values, 0, length).quantile(params![i]!));
    }
    default:
      return reduceSteps(members, count, (values, length) => {
        // Version 2 gives one value no spread, even if it is NaN or infinite.
        const spread = context.major === 2 && length === 1 ? 0 : variance(values, 0, length, false);
        return op === "stddev" ? Math.sqrt(spread) : spread;
      });
  }
}

/** Orders two values, largest first with `sign` 1 and smallest first with -1. NaN comes last either way. */
export function byValue(a: number, b: number, sign: number): number {
  return Number(Number.isNaN(a)) - Number(Number.isNaN(b)) || (b - a) * sign || 0;
}

function topOfGroup(members: Column[], sizes: Float64Array, sign: number): Column[] {
  const ranked = members.map((source) => ({ source, kept: zeros(Uint8Array, sizes.length) }));
  // The order of one step is kept for the next, which it nearly fits. A tie goes to the earlier series.
  const order = Int32Array.from(members.keys());
  let step = 0;
  const compare = (a: number, b: number): number =>
    members[b]!.present[step]! - members[a]!.present[step]! ||
    (members[a]!.present[step] && byValue(members[a]!.values[step]!, members[b]!.values[step]!, sign)) ||
    a - b;
  for (; step < sizes.length; step++) {
    if (order.some((index, place) => place > 0 && compare(order[place - 1]!, index) > 0)) order.sort(compare);
    for (let place = 0; place < order.length && place + 1 <= sizes[step]!; place++) {
      const { source, kept } = ranked[order[place]!]!;
      kept[step] = source.present[step]!;
    }
  }
  return Array.from(order, (index) => ({ ...members[index]!, present: ranked[index]!.kept }));
}

function checkSizes(expr: Aggregation, sizes: Float64Array, columns: Column[], context: EvalContext): void {
  const overflow = memo(
    (k: number) => new PromqlError(`Scalar value ${formatFloat(k, "g")} overflows int64`, expr.param!),
  );
  sizes.forEach((k, step) => {
    if (k >= -(2 ** 63) && k < 2 ** 63) return;
    const isRead = context.major === 2 || (!(k < 1) && columns.some(({ present }) => present[step]));
    if (isRead) fail(context, overflow(k), step);
  });
}

function countValues(expr: Aggregation, context: EvalContext): Column[] {
  const { value: name } = expr.param as StringLiteral;
  if (!isLabelName(name, context.major)) {
    return failEveryStep(context, new PromqlError(`invalid label name "${name}"`, expr.param!));
  }
  const { count } = context.grid;
  const { keep, names } = expr.grouping;
  const project = projection({ keep, names: keep ? [...names, name] : names });
  const results = new Map<string, Column>();
  const resultFor = (labels: Labels): Column =>
    memo(
      () => ({ labels, values: zeros(Float64Array, count), present: zeros(Uint8Array, count) }),
      results,
    )(labelKey(labels));
  for (const { labels, values, present } of context.vector(expr.expr)) {
    // A Map takes -0 for 0, and Prometheus doesn't.
    const tallyOf = memo((value: number | "-0") =>
      resultFor(project(withLabels(labels, { [name]: value === "-0" ? value : formatFloat(value) }))),
    );
    for (let i = 0; i < count; i++) {
      if (!present[i]) continue;
      const tally = tallyOf(Object.is(values[i], -0) ? "-0" : values[i]!);
      if (results.size * count > LIMITS.querySamples) {
        throw new PromqlError(
          "count_values() found too many distinct values to hold in memory",
          expr,
          "Round them first.",
        );
      }
      tally.values[i]!++;
      tally.present[i] = 1;
    }
  }
  return [...results.values()];
}

export function evaluateAggregation(expr: Aggregation, context: EvalContext): Column[] {
  const { op, grouping, param } = expr;
  if (op === "count_values") return countValues(expr, context);
  let params = param && context.scalar(param);
  // Version 2 reads the parameter once for a whole subquery.
  if (params && context.major === 2 && context.inSubquery) params = params.slice().fill(params[0]!);
  const columns = context.vector(expr.expr);
  const groups = [...groupColumns(columns, grouping).values()];
  if (op === "topk" || op === "bottomk") {
    checkSizes(expr, params!, columns, context);
    return groups.flatMap((members) => topOfGroup(members, params!, op === "topk" ? 1 : -1));
  }
  return groups.map((members) => ({
    labels: projection(grouping)(members[0]!.labels),
    values: reduceGroup(op, members, params, context),
    present: anyPresent(members, context.grid.count),
  }));
}
