import { type Comparison, descendants, type Expr, isComparison } from "./ast.js";
import { operate } from "./engine/operators.js";
import type { Span } from "./error.js";

/** `value op threshold`, with the extent of the whole comparison. */
export interface Threshold extends Span {
  value: Expr;
  op: Comparison;
  threshold: number;
}

export const MIRRORED = { ">": "<", "<": ">", ">=": "<=", "<=": ">=", "==": "==", "!=": "!=" } as const;

/** The value of arithmetic on numbers alone. */
export function constantValue(expr: Expr): number | undefined {
  if (expr.kind === "number") return expr.value;
  if (expr.kind === "negation") {
    const value = constantValue(expr.expr);
    return value === undefined ? undefined : -value;
  }
  if (expr.kind !== "binary" || expr.type !== "scalar") return undefined;
  const [left, right] = [constantValue(expr.left), constantValue(expr.right)];
  return left === undefined || right === undefined ? undefined : operate(expr.op, left, right);
}

/** Each comparison of a changing value with a constant, outermost and leftmost first. */
export function findThresholds(expr: Expr): Threshold[] {
  return descendants(expr).flatMap((part) => {
    if (part.kind !== "binary" || !isComparison(part.op)) return [];
    const { from, to, op } = part;
    const [left, right] = [constantValue(part.left), constantValue(part.right)];
    if (left === undefined) return right === undefined ? [] : [{ value: part.left, op, threshold: right, from, to }];
    return right === undefined ? [{ value: part.right, op: MIRRORED[op], threshold: left, from, to }] : [];
  });
}
