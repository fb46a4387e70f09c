import { groupBy, memo } from "../../../base/memo.js";
import { type Binary, exprType, hasScalarSide, isComparison, isSetOperator } from "../ast.js";
import type { Column } from "../column.js";
import { PromqlError } from "../error.js";
import { dropLabels, formatLabels, formatSeries, labelKey, labelValue, withLabels, withoutName } from "../labels.js";
import type { Labels } from "../series.js";
import { type EvalContext, fail } from "./context.js";
import { distinct, dropNames, findClashes, groupColumns, projection } from "./labelsets.js";
import { operateOnSteps, whereTrue } from "./operators.js";
import { anyPresent, both, except, isEverPresent, onlyAt } from "./presence.js";
import { zeros } from "./scratch.js";

/** A series of the result before the operator is applied: its labels, and the two values that meet at each step. */
export interface MatchedPair {
  labels: Labels;
  left: Float64Array;
  right: Float64Array;
  present: Uint8Array;
}

function pairWithScalar(expr: Binary, context: EvalContext): MatchedPair[] {
  const onLeft = exprType(expr.left) === "scalar";
  const columns = context.vector(onLeft ? expr.right : expr.left);
  const scalar = context.scalar(onLeft ? expr.left : expr.right);
  return columns.map(({ labels, values, present }) =>
    onLeft ? { labels, left: scalar, right: values, present } : { labels, left: values, right: scalar, present },
  );
}

/** Each column at the steps where one of `others` matches it, or where none does. */
function sift(columns: Column[], others: Column[], keep: typeof both, expr: Binary, count: number): Column[] {
  if (columns.length === 0 || others.length === 0) return keep === both ? [] : columns;
  const partners = groupColumns(others, expr.matching);
  const project = projection(expr.matching);
  const matched = memo((key: string) => anyPresent(partners.get(key) ?? [], count));
  return columns.map((column) => onlyAt(column, keep(column.present, matched(labelKey(project(column.labels))))));
}

function resultLabels(many: Labels, one: Labels, expr: Binary): Labels {
  const { op, bool, matching, group } = expr;
  let labels = isComparison(op) ? many : withoutName(many);
  if (group?.include.length) {
    labels = withLabels(labels, Object.fromEntries(group.include.map((name) => [name, labelValue(one, name)])));
  } else if (!group && (matching.keep || (matching.names.length > 0 && !labels.__name__)))
    labels = projection(matching)(labels);
  else if (!group && matching.names.length > 0) labels = dropLabels(labels, matching.names);
  return bool ? withoutName(labels) : labels;
}

/** The "one" side by match group. A step at which a group has two series fails, if the other side has anything at all. */
function uniquePartners(ones: Column[], manys: Column[], expr: Binary, context: EvalContext): Map<string, Column[]> {
  const groups = groupColumns(ones, expr.matching);
  if (groups.size === ones.length) return groups;
  const side = expr.group?.many === "right" ? "left" : "right";
  const needed = anyPresent(manys, context.grid.count);
  const duplicate = (a: Column, b: Column): PromqlError =>
    new PromqlError(
      `found duplicate series for the match group ${formatLabels(projection(expr.matching)(a.labels))} on the ${side} ` +
        `hand-side of the operation: [${formatSeries(a.labels)}, ${formatSeries(b.labels)}]`,
      expr[side],
      "Matching labels must be unique on this side. Aggregate it first, with max by (…), or match on more labels.",
    );
  for (const [key, members] of groups) {
    if (members.length === 1) continue;
    const clashes = zeros(Uint8Array, context.grid.count);
    findClashes(members, duplicate, (error, step) => {
      clashes[step] = 1;
      if (needed[step]) fail(context, error, step);
    });
    groups.set(key, members.map((one) => onlyAt(one, except(one.present, clashes))).filter(isEverPresent));
  }
  return groups;
}

function pairByLabels(expr: Binary, context: EvalContext): MatchedPair[] {
  const sides = [context.vector(expr.left), context.vector(expr.right)];
  const swapped = expr.group?.many === "right";
  const [manys, ones] = (swapped ? sides.reverse() : sides) as [Column[], Column[]];
  if (manys.length === 0 || ones.length === 0) return [];
  const partners = uniquePartners(ones, manys, expr, context);
  const project = projection(expr.matching);
  const pairs: MatchedPair[] = [];
  for (const many of manys) {
    for (const one of partners.get(labelKey(project(many.labels))) ?? []) {
      const present = both(many.present, one.present);
      if (!present.includes(1)) continue;
      const [left, right] = swapped ? [one.values, many.values] : [many.values, one.values];
      pairs.push({ labels: resultLabels(many.labels, one.labels, expr), left, right, present });
    }
  }
  return pairs;
}

export function matchVectors(expr: Binary, context: EvalContext): MatchedPair[] {
  return hasScalarSide(expr) ? pairWithScalar(expr, context) : pairByLabels(expr, context);
}

/** Without `group_left` or `group_right`, a match group may give only one result. */
function failAmbiguous(results: Column[], expr: Binary, context: EvalContext): void {
  const ambiguous = ({ labels }: Column): PromqlError =>
    new PromqlError(
      `multiple matches for labels ${formatLabels(withoutName(labels))}: many-to-one matching must be explicit`,
      expr,
      "Add group_left, or aggregate the left side.",
    );
  // A result's labels are those of its match group, and perhaps a name that wasn't matched on.
  for (const same of groupBy(results, ({ labels }) =>
    labelKey(expr.matching.keep ? labels : withoutName(labels)),
  ).values()) {
    findClashes(same, ambiguous, (error, step) => fail(context, error, step));
  }
}

function combineSets(expr: Binary, context: EvalContext): Column[] {
  const [left, right] = [context.vector(expr.left), context.vector(expr.right)];
  const { count } = context.grid;
  if (expr.op === "or") return distinct([...left, ...sift(right, left, except, expr, count)], expr, context);
  return sift(left, right, expr.op === "and" ? both : except, expr, count);
}

/** A binary operation with a vector on at least one side. */
export function evaluateBinary(expr: Binary, context: EvalContext): Column[] {
  if (isSetOperator(expr.op)) return combineSets(expr, context);
  // A comparison without `bool` keeps or drops samples, and leaves them as they are.
  const filter = isComparison(expr.op) && !expr.bool ? expr.op : undefined;
  const keepsRight = exprType(expr.left) === "scalar";
  const results = matchVectors(expr, context).map(({ labels, left, right, present }) =>
    filter
      ? { labels, values: keepsRight ? right : left, present: whereTrue(filter, left, right, present) }
      : { labels, values: operateOnSteps(expr.op, left, right), present },
  );
  if (hasScalarSide(expr)) return filter ? results : dropNames(results, expr, context);
  if (!expr.group) failAmbiguous(results, expr, context);
  return distinct(results, expr, context);
}
