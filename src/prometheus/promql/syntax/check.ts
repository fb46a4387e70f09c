import { formatDuration } from "../../../base/duration.js";
import { LIMITS } from "../../../base/limits.js";
import {
  type Binary,
  type Expr,
  exprType,
  hasScalarSide,
  isComparison,
  isSetOperator,
  type Selector,
  type Subquery,
  type ValueType,
} from "../ast.js";
import { PromqlError, type Span } from "../error.js";
import type { Signature } from "./signatures.js";

const TYPE_NAMES = { scalar: "scalar", vector: "instant vector", matrix: "range vector", string: "string" } as const;

export function expectType(expr: Expr, allowed: ValueType[], where: string): void {
  const type = exprType(expr);
  if (allowed.includes(type)) return;
  const expected = allowed.map((each) => TYPE_NAMES[each]).join(" or ");
  let hint: string | undefined;
  if (allowed[0] === "matrix") hint = `Add a range, such as ${expr.kind === "selector" ? "[5m]" : "[5m:]"}.`;
  if (type === "matrix") hint = "Remove the range, or pass it to a function such as rate() or avg_over_time().";
  throw new PromqlError(`expected type ${expected} in ${where}, got ${TYPE_NAMES[type]}`, expr, hint);
}

export function checkArguments(name: string, args: Expr[], { args: types, last }: Signature, span: Span): void {
  const least = types.length - (last ? 1 : 0);
  const most = last === "repeated" ? Infinity : types.length;
  if (args.length < least || args.length > most) {
    const expected = least === most ? least : args.length < least ? `at least ${least}` : `at most ${most}`;
    throw new PromqlError(`expected ${expected} argument(s) in call to "${name}", got ${args.length}`, span);
  }
  for (const [i, arg] of args.entries()) expectType(arg, [types[i] ?? types.at(-1)!], `call to "${name}"`);
}

export function checkBinary(expr: Binary, operator: Span): void {
  const { op, left, right, bool, matching, group, type } = expr;
  const refuse = (message: string): never => {
    throw new PromqlError(message, operator);
  };
  for (const side of [left, right]) expectType(side, ["vector", "scalar"], "binary expression");
  if (bool && !isComparison(op)) refuse("bool modifier can only be used on comparison operators");
  if (!bool && isComparison(op) && type === "scalar") refuse("comparisons between scalars must use BOOL modifier");
  const repeated = matching.keep ? group?.include.find((name) => matching.names.includes(name)) : undefined;
  if (repeated !== undefined) refuse(`label "${repeated}" must not occur in ON and GROUP clause at once`);
  const hasScalar = hasScalarSide(expr);
  if (hasScalar && matching.names.length > 0) refuse("vector matching only allowed between instant vectors");
  if (hasScalar && isSetOperator(op)) refuse(`set operator "${op}" not allowed in binary scalar expression`);
  if (group && isSetOperator(op)) refuse(`no grouping allowed for "${op}" operation`);
}

export function checkSelector(selector: Selector): void {
  if (selector.matchers.every((matcher) => matcher.test(""))) {
    const hint = 'Name a metric, or use ".+" in place of ".*".';
    throw new PromqlError("vector selector must contain at least one non-empty matcher", selector, hint);
  }
}

export function checkSubquerySize(subquery: Subquery, range: number, step: number): void {
  if (range / step <= LIMITS.subquerySteps) return;
  const size = `${formatDuration(range)} in steps of ${formatDuration(step)}`;
  const message = `the subquery covers ${size}, which is more than ${LIMITS.subquerySteps} steps`;
  throw new PromqlError(message, subquery, "Lengthen its step, or shorten its range.");
}
