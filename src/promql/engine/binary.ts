import { type Binary, isComparison, isSetOperator, typeOf } from "../ast.js";
import type { Column } from "../column.js";
import { PromqlError } from "../error.js";
import { dropLabels, formatLabels, formatSeries, labelKey, labelValue, withLabels, withoutName } from "../labels.js";
import { memo } from "../memo.js";
import type { Labels } from "../series.js";
import { distinct, dropNames, findClashes, groupColumns, projection } from "./labelsets.js";
import { operateOnSteps, whereTrue } from "./operators.js";
import { anyPresent, both, except, isEverPresent, onlyAt } from "./presence.js";
import { fail, type Scope } from "./scope.js";

/** A comparison without `bool` keeps or drops samples, and leaves them as they are. */
export function isFilter({ op, bool }: Binary): boolean {
  return isComparison(op) && !bool;
}

function withScalar(expr: Binary, scope: Scope): Column[] {
  const onLeft = typeOf(expr.left) === "scalar";
  const columns = scope.vector(onLeft ? expr.right : expr.left);
  const scalar = scope.scalar(onLeft ? expr.left : expr.right);
  const results = columns.map(({ labels, values, present }) => {
    const [left, right] = onLeft ? [scalar, values] : [values, scalar];
    return isFilter(expr)
      ? { labels, values, present: whereTrue(expr.op, left, right, present) }
      : { labels, values: operateOnSteps(expr.op, left, right), present };
  });
  return isFilter(expr) ? results : dropNames(results, expr, scope);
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
  } else if (!group && matching.keep) labels = projection(matching)(labels);
  else if (!group && matching.names.length > 0) labels = dropLabels(labels, matching.names);
  return bool ? withoutName(labels) : labels;
}

/** The "one" side by match group. A step at which a group has two series fails, if the other side has anything at all. */
function uniquePartners(ones: Column[], manys: Column[], expr: Binary, scope: Scope): Map<string, Column[]> {
  const groups = groupColumns(ones, expr.matching);
  if (groups.size === ones.length) return groups;
  const side = expr.group?.many === "right" ? "left" : "right";
  const needed = anyPresent(manys, scope.grid.count);
  const duplicate = (a: Column, b: Column): PromqlError =>
    new PromqlError(
      `found duplicate series for the match group ${formatLabels(projection(expr.matching)(a.labels))} on the ${side} ` +
        `hand-side of the operation: [${formatSeries(a.labels)}, ${formatSeries(b.labels)}]`,
      expr[side],
      "Matching labels must be unique on this side. Aggregate it first, with max by (…), or match on more labels.",
    );
  for (const [key, members] of groups) {
    if (members.length === 1) continue;
    const clashes = new Uint8Array(scope.grid.count);
    findClashes(members, duplicate, (error, step) => {
      clashes[step] = 1;
      if (needed[step]) fail(scope, error, step);
    });
    groups.set(key, members.map((one) => onlyAt(one, except(one.present, clashes))).filter(isEverPresent));
  }
  return groups;
}

function join(left: Column[], right: Column[], expr: Binary, scope: Scope): Column[] {
  if (left.length === 0 || right.length === 0) return [];
  const swapped = expr.group?.many === "right";
  const [manys, ones] = swapped ? [right, left] : [left, right];
  const partners = uniquePartners(ones, manys, expr, scope);
  const project = projection(expr.matching);
  const matchGroups = new Map<string, Column[]>();
  const resultsOf = memo((): Column[] => [], matchGroups);
  const results: Column[] = [];
  for (const many of manys) {
    const key = labelKey(project(many.labels));
    for (const one of partners.get(key) ?? []) {
      const present = both(many.present, one.present);
      if (!present.includes(1)) continue;
      const labels = resultLabels(many.labels, one.labels, expr);
      const [a, b] = swapped ? [one.values, many.values] : [many.values, one.values];
      const result = isFilter(expr)
        ? { labels, values: a, present: whereTrue(expr.op, a, b, present) }
        : { labels, values: operateOnSteps(expr.op, a, b), present };
      results.push(result);
      if (!expr.group) resultsOf(key).push(result);
    }
  }
  const ambiguous = ({ labels }: Column): PromqlError =>
    new PromqlError(
      `multiple matches for labels ${formatLabels(project(labels))}: many-to-one matching must be explicit`,
      expr,
      "Add group_left, or aggregate the left side.",
    );
  for (const same of matchGroups.values()) findClashes(same, ambiguous, (error, step) => fail(scope, error, step));
  return distinct(results, expr, scope);
}

/** A binary operation with a vector on at least one side. */
export function evaluateBinary(expr: Binary, scope: Scope): Column[] {
  if (typeOf(expr.left) === "scalar" || typeOf(expr.right) === "scalar") return withScalar(expr, scope);
  const [left, right] = [scope.vector(expr.left), scope.vector(expr.right)];
  if (!isSetOperator(expr.op)) return join(left, right, expr, scope);
  const { count } = scope.grid;
  if (expr.op === "or") return distinct([...left, ...sift(right, left, except, expr, count)], expr, scope);
  return sift(left, right, expr.op === "and" ? both : except, expr, count);
}
