import type { Span } from "./error.js";
import type { Matcher } from "./matchers.js";

export type ValueType = "scalar" | "vector" | "matrix" | "string";

export type Comparison = "==" | "!=" | ">" | "<" | ">=" | "<=";
export type SetOperator = "and" | "or" | "unless";
export type Operator = "+" | "-" | "*" | "/" | "%" | "^" | "atan2" | Comparison | SetOperator;

/** `by` and `on` keep these labels; `without` and `ignoring` keep the others, but for the metric name. */
export interface Grouping {
  keep: boolean;
  names: string[];
}

/** `offset` and `@`, in milliseconds. A rule is an instant query, so `start()` and `end()` are both `now`. */
export interface Shift {
  offset: number;
  at?: number | "now";
}

export interface NumberLiteral extends Span {
  kind: "number";
  value: number;
}

export interface StringLiteral extends Span {
  kind: "string";
  value: string;
}

export interface Selector extends Span, Shift {
  kind: "selector";
  name: string | undefined;
  /** The metric name is among them. */
  matchers: (Matcher & Span)[];
}

export interface RangeSelector extends Span {
  kind: "range";
  selector: Selector;
  range: number;
}

export interface Subquery extends Span, Shift {
  kind: "subquery";
  expr: Expr;
  range: number;
  step: number | undefined;
}

export interface Call extends Span {
  kind: "call";
  name: string;
  args: Expr[];
  type: ValueType;
}

export interface Aggregation extends Span {
  kind: "aggregation";
  op: string;
  grouping: Grouping;
  param: Expr | undefined;
  expr: Expr;
}

export interface Binary extends Span {
  kind: "binary";
  op: Operator;
  left: Expr;
  right: Expr;
  bool: boolean;
  matching: Grouping;
  /** `group_left` or `group_right`: the side that may have many series, and the labels taken from the other. */
  group: { many: "left" | "right"; include: string[] } | undefined;
  type: ValueType;
}

export interface Negation extends Span {
  kind: "negation";
  expr: Expr;
}

export type Expr =
  NumberLiteral | StringLiteral | Selector | RangeSelector | Subquery | Call | Aggregation | Binary | Negation;

export function isComparison(op: Operator): op is Comparison {
  return op === ">" || op === "<" || op === ">=" || op === "<=" || op === "==" || op === "!=";
}

export function isSetOperator(op: Operator): op is SetOperator {
  return op === "and" || op === "or" || op === "unless";
}

export function isRange(expr: Expr): expr is RangeSelector | Subquery {
  return expr.kind === "range" || expr.kind === "subquery";
}

export function exprType(expr: Expr): ValueType {
  if (expr.kind === "call" || expr.kind === "binary") return expr.type;
  if (expr.kind === "negation") return exprType(expr.expr);
  if (expr.kind === "number") return "scalar";
  if (expr.kind === "string") return "string";
  return isRange(expr) ? "matrix" : "vector";
}

export function hasScalarSide({ left, right }: Binary): boolean {
  return exprType(left) === "scalar" || exprType(right) === "scalar";
}

export function children(expr: Expr): Expr[] {
  switch (expr.kind) {
    case "range":
      return [expr.selector];
    case "subquery":
    case "negation":
      return [expr.expr];
    case "call":
      return expr.args;
    case "aggregation":
      return expr.param ? [expr.param, expr.expr] : [expr.expr];
    case "binary":
      return [expr.left, expr.right];
    default:
      return [];
  }
}

/** The expression and all its parts, outermost and leftmost first. */
export function descendants(expr: Expr, found: Expr[] = []): Expr[] {
  found.push(expr);
  for (const child of children(expr)) descendants(child, found);
  return found;
}
