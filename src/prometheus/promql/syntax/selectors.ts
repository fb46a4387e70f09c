import type { SyntaxNode } from "@lezer/common";
import { SECOND } from "../../../base/duration.js";
import type { Expr, Selector, Shift, Subquery } from "../ast.js";
import { experimental, onlyInVersion3, PromqlError, type Span } from "../error.js";
import { type Matcher, type MatchOp, matcher } from "../matchers.js";
import type { PrometheusMajor } from "../series.js";
import { checkSelector, checkSubquerySize, expectType } from "./check.js";
import { readDuration, readNumber, readString } from "./literals.js";
import { childNodes } from "./tree.js";

export interface QuerySource {
  text: string;
  major: PrometheusMajor;
}

export function spanText({ from, to }: Span, source: QuerySource): string {
  return source.text.slice(from, to);
}

export function readLabelName(node: SyntaxNode, source: QuerySource): string {
  return node.name === "QuotedLabelName" ? readString(spanText(node, source), node) : spanText(node, source);
}

/** A number's text without its sign, and the sign. */
export function splitSign(node: Span, source: QuerySource): [digits: string, sign: number] {
  const text = spanText(node, source).replace(/#.*|[\s()]/g, "");
  const digits = text.replace(/^[-+]+/, "");
  return [digits, (-1) ** (text.slice(0, -digits.length).split("-").length - 1)];
}

function readMatcher(node: SyntaxNode, source: QuerySource): Matcher & Span {
  const span = { from: node.from, to: node.to };
  if (node.name === "QuotedLabelName") return { ...matcher("__name__", "=", readLabelName(node, source)), ...span };
  const [name, op, value] = childNodes(node) as [SyntaxNode, SyntaxNode, SyntaxNode];
  if (name.name === "LabelName" && spanText(name, source).includes(":")) {
    throw new PromqlError("a label name with a colon must be quoted", name);
  }
  const [label, pattern] = [readLabelName(name, source), readString(spanText(value, source), value)];
  try {
    return { ...matcher(label, spanText(op, source) as MatchOp, pattern, source.major === 3), ...span };
  } catch (error) {
    const hint = "Write it in RE2's syntax, which has no look-around or back-reference. To exclude, use !~.";
    throw error instanceof SyntaxError ? new PromqlError(error.message, value, hint) : error;
  }
}

export function readSelector(node: SyntaxNode, source: QuerySource): Selector {
  const identifier = node.getChild("Identifier");
  const braces = node.getChild("LabelMatchers");
  const matchers = braces ? childNodes(braces).map((child) => readMatcher(child, source)) : [];
  if (identifier) {
    const name = spanText(identifier, source);
    if (/^atan2$/i.test(name)) throw new PromqlError(`unexpected operator ${name}`, identifier);
    const again = matchers.find((each) => each.name === "__name__");
    if (again) throw new PromqlError(`metric name must not be set twice: "${name}" or "${again.value}"`, again);
    matchers.unshift({ ...matcher("__name__", "=", name), from: identifier.from, to: identifier.to });
  }
  const name = matchers.find((each) => each.name === "__name__" && each.op === "=")?.value;
  const selector: Selector = { kind: "selector", name, matchers, offset: 0, from: node.from, to: node.to };
  checkSelector(selector);
  return selector;
}

function duration(node: SyntaxNode, source: QuerySource): number {
  const [digits, sign] = splitSign(node, source);
  const isLiteral = /^[\w.]+$|^[\d.]+e[-+]\d+$/i.test(digits);
  if (!isLiteral || spanText(node, source).includes("(")) throw experimental("arithmetic in a duration", node);
  if (source.major === 2 && !/^(-\s*)?[^-+\s]/.test(spanText(node, source))) throw onlyInVersion3("this sign", node);
  return sign * readDuration(digits, node, source.major) + 0;
}

function positiveDuration(node: SyntaxNode, source: QuerySource): number {
  const ms = duration(node, source);
  if (ms <= 0) throw new PromqlError("duration must be greater than 0", node);
  return ms;
}

function timestamp(node: SyntaxNode, source: QuerySource): Shift["at"] {
  if (node.name === "AtModifierPreprocessors") return "now";
  const [digits, sign] = splitSign(node, source);
  const seconds = readNumber(digits, node, source.major);
  if (!(seconds < 2 ** 63)) throw new PromqlError("timestamp out of bounds for @ modifier", node);
  return sign * Math.round(seconds * SECOND);
}

function shift(operand: Expr, node: SyntaxNode, isBare: boolean, source: QuerySource): Expr {
  const isOffset = node.name === "OffsetExpr";
  const name = isOffset ? "offset" : "@";
  const span = { from: node.firstChild!.nextSibling!.from, to: node.to };
  const target = operand.kind === "range" ? operand.selector : operand;
  if (!isBare || (target.kind !== "selector" && target.kind !== "subquery")) {
    throw new PromqlError(`${name} modifier must be preceded by a selector or a subquery`, span);
  }
  if (isOffset ? target.offset !== 0 : target.at !== undefined) {
    throw new PromqlError(`${name} may not be set multiple times`, span);
  }
  if (isOffset) target.offset = duration(node.lastChild!, source);
  else target.at = timestamp(node.lastChild!, source);
  if (isOffset && target.offset === 0 && source.major === 2)
    throw new PromqlError("duration must be greater than 0", span);
  operand.to = node.to;
  return operand;
}

/** Applies a range, a subquery, `offset` or `@`. `outer` is the operand with any parentheses around it. */
export function applySuffix(operand: Expr, outer: Span, node: SyntaxNode, source: QuerySource): Expr {
  const isBare = outer.from === operand.from && outer.to === operand.to;
  if (node.name === "OffsetExpr" || node.name === "StepInvariantExpr") return shift(operand, node, isBare, source);
  const [range, step] = node.getChildren("DurationExpr").map((child) => positiveDuration(child, source));
  if (range === undefined) throw experimental(spanText(node.lastChild!, source), node.lastChild!);
  const span = { from: outer.from, to: node.to };
  if (node.name === "SubqueryExpr") {
    expectType(operand, ["vector"], "subquery");
    const subquery: Subquery = { kind: "subquery", expr: operand, range, step, offset: 0, ...span };
    if (step) checkSubquerySize(subquery, range, step);
    return subquery;
  }
  if (operand.kind !== "selector" || !isBare) {
    throw new PromqlError("ranges only allowed for vector selectors", span, "For a subquery, add a colon: [5m:].");
  }
  if (operand.offset !== 0 || operand.at !== undefined) {
    throw new PromqlError("no offset or @ modifiers allowed before range", span, "Put the range first.");
  }
  return { kind: "range", selector: operand, range, ...span };
}
