// The changes to one PromQL expression, as edits of its text.
import type { SyntaxNode } from "@lezer/common";
import { formatDuration, SECOND } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import {
  type Binary,
  descendants,
  type Expr,
  isComparison,
  isRange,
  type Selector,
} from "../../prometheus/promql/ast.js";
import type { Span } from "../../prometheus/promql/error.js";
import { formatMatcher } from "../../prometheus/promql/matchers.js";
import type { PrometheusMajor } from "../../prometheus/promql/series.js";
import { childNodes, syntaxTree } from "../../prometheus/promql/syntax/tree.js";
import { constantValue, MIRRORED } from "../../prometheus/promql/thresholds.js";
import { DURATION_FACTOR, type Kind, NUMBER_FACTOR, negated } from "./mutation.js";

export interface Rewrite {
  kind: Kind;
  /** Where in the old text the first edit is. */
  at: Span;
  change: string;
  text: string;
}

interface Edit {
  kind: Kind;
  change: string;
  /** Each is replaced `by` the same text. */
  spans: Span[];
  by: string;
}

export function rewriteExpression(text: string, expr: Expr, major: PrometheusMajor): Rewrite[] {
  const nodes = nodesBelow(syntaxTree(text, major));
  const parts = descendants(expr);
  const typed = ({ from, to }: Span): string => text.slice(from, to).replace(/\s+/g, " ");
  const edits = [
    ...parts.flatMap((part) => (part.kind === "binary" ? thresholds(part) : [])),
    ...nodes.flatMap((node) => operators(node, typed)),
    ...windows(parts, nodes, typed),
    ...parts.flatMap((part) => (part.kind === "selector" ? matchers(part, text) : [])),
    ...nodes.flatMap((node) => groupings(node, text, typed)),
  ];
  return edits.map(({ kind, change, spans, by }) => ({
    kind,
    change,
    at: spans[0]!,
    text: spans.reduceRight((edited, { from, to }) => edited.slice(0, from) + by + edited.slice(to), text),
  }));
}

/** Operators and label lists leave no mark in an Expr, so they are found in the syntax tree. */
export function nodesBelow(node: SyntaxNode): SyntaxNode[] {
  return [node, ...childNodes(node).flatMap(nodesBelow)];
}

const rounded = (value: number): number => Number(value.toPrecision(12));

/** The constant that a value is compared with, or scaled by: the 0.01 of `errors > 0.01 * total` is a threshold too. */
function thresholds({ op, left, right }: Binary): Edit[] {
  const [constant, other] = constantValue(left) === undefined ? [right, left] : [left, right];
  const value = constantValue(constant);
  if (value === undefined || !Number.isFinite(value) || constantValue(other) !== undefined) return [];
  const scaled = [value * NUMBER_FACTOR, value / NUMBER_FACTOR];
  const isScale = (op === "*" || op === "/") && value !== 0;
  if (!isComparison(op) && !isScale) return [];
  const isEquality = op === "==" || op === "!=";
  const others = value === 0 ? [1] : isEquality ? [value === 1 ? 0 : value + 1] : scaled;
  const shown = (number: number): string => (constant === left ? `${number} ${op}` : `${op} ${number}`);
  return others.map(rounded).map((number) => ({
    kind: "threshold",
    change: `${shown(value)} → ${shown(number)}`,
    spans: [constant],
    by: String(number),
  }));
}

const OPPOSITES = new Map(
  Object.entries({ ...MIRRORED, "==": "!=", "!=": "==", and: "or", or: "and", unless: "and", min: "max", max: "min" }),
);

function operators(node: SyntaxNode, typed: (span: Span) => string): Edit[] {
  const isAggregation = node.name === "AggregateExpr";
  const symbol = isAggregation ? node.firstChild : node.name === "BinaryExpr" ? node.firstChild!.nextSibling : null;
  const by = symbol && OPPOSITES.get(typed(symbol).toLowerCase());
  if (!by) return [];
  return [{ kind: isAggregation ? "grouping" : "comparison", change: `${typed(symbol)} → ${by}`, spans: [symbol], by }];
}

/** Equal windows in one expression are one setting, as on both sides of a ratio, so they change together. */
function windows(parts: Expr[], nodes: SyntaxNode[], typed: (span: Span) => string): Edit[] {
  const ranges = parts.filter(isRange).flatMap(({ range, from, to }) => {
    const holders = nodes.filter((node) => /^(MatrixSelector|SubqueryExpr)$/.test(node.name));
    const holder = holders.filter((node) => node.to > from && node.to <= to).sort((a, b) => b.to - a.to)[0];
    return holder ? { range, span: holder.firstChild!.nextSibling! } : [];
  });
  return [...groupBy(ranges, ({ range }) => range)].flatMap(([range, same]) => {
    const spans = same.map(({ span }) => span).sort((a, b) => a.from - b.from);
    return [range * DURATION_FACTOR, Math.ceil(range / DURATION_FACTOR / SECOND) * SECOND]
      .filter((other) => other !== range)
      .map(formatDuration)
      .map((by): Edit => ({ kind: "window", change: `[${typed(spans[0]!)}] → [${by}]`, spans, by }));
  });
}

function matchers(selector: Selector, text: string): Edit[] {
  return selector.matchers
    .filter(({ name }) => name !== "__name__")
    .flatMap((matcher): Edit[] => {
      const [typed, by] = [text.slice(matcher.from, matcher.to), formatMatcher(negated(matcher))];
      return [
        { kind: "matcher", change: `${typed} → ${by}`, spans: [matcher], by },
        { kind: "matcher", change: `drop ${typed}`, spans: [withComma(matcher, text)], by: "" },
      ];
    });
}

function groupings(node: SyntaxNode, text: string, typed: (span: Span) => string): Edit[] {
  if (node.name !== "GroupingLabels") return [];
  const clause = `${typed(node.prevSibling!)} ${typed(node)}`;
  return childNodes(node).map((label) => ({
    kind: "grouping",
    change: `drop ${typed(label)} from ${clause}`,
    spans: [withComma(label, text)],
    by: "",
  }));
}

/** A list may end in a comma, so an item takes only the one after it. */
function withComma({ from, to }: Span, text: string): Span {
  return { from, to: to + (/^(?:\s|#.*\n)*,/.exec(text.slice(to))?.[0].length ?? 0) };
}
