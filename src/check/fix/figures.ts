// An alert's message often quotes its threshold or its `for`. When an edit changes one, the message must follow.

import { isMap, isScalar } from "yaml";
import { formatDuration, MINUTE } from "../../base/duration.js";
import type { Expr } from "../../prometheus/promql/ast.js";
import { findThresholds } from "../../prometheus/promql/thresholds.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import { pairOf, type Splice, type YamlText } from "./yaml-text.js";

export const MESSAGE_KEYS = ["summary", "title", "description", "message"];

const BEYOND = String.raw`(?:\b(?:over|above|below|under|than|least|exceed\w*)\s+|[<>]=?\s*)`;
const THRESHOLD = new RegExp(
  String.raw`(?<=${BEYOND})\d+(?:\.\d+)?(?=(\s?(?:%|percent|ms\b|millis))|s\b|(?![\w]|[.,]\d|\s(?:min|hour|day)))`,
  "gi",
);
const HOLD = /(?<=\bfor\s+(?:(?:more|longer) than\s+|over\s+|at least\s+|>\s*)?)(\d+)(m\b|\smin(?:ute)?s?\b)/gi;

const thresholdsOf = (expr: Expr): number[] => findThresholds(expr).map(({ threshold }) => threshold);

const rounded = (value: number): number => Number(value.toPrecision(6));

/** The splices that bring the rule's own messages up to date. */
export function restated(rule: Rule, now: Partial<Pick<Rule, "expr" | "holdFor">>, file: YamlText): Splice[] {
  const { expr = rule.expr, holdFor = rule.holdFor } = now;
  const [before, after] = [rule.expr, expr].map(thresholdsOf) as [number[], number[]];
  const [from, to] = [before.find((one) => !after.includes(one)), after.find((one) => !before.includes(one))];
  const threshold = ([figure, unit]: RegExpExecArray): string | undefined => {
    if (from === undefined || to === undefined) return undefined;
    const scale = [1, unit?.includes("m") ? 1000 : unit ? 100 : 1].find(
      (one) => rounded(from * one) === Number(figure),
    );
    return scale ? String(rounded(to * scale)) : undefined;
  };
  const hold = ([, minutes, unit]: RegExpExecArray): string | undefined => {
    if (holdFor === rule.holdFor || Number(minutes) * MINUTE !== rule.holdFor) return undefined;
    return unit === "m" ? formatDuration(holdFor) : `${holdFor / MINUTE} minute${holdFor === MINUTE ? "" : "s"}`;
  };

  const own = file.itemAt(rule.node.placeOf())?.item;
  const annotations = isMap(own) && pairOf(own, "annotations")?.value;
  return MESSAGE_KEYS.flatMap((key) => {
    const message = isMap(annotations) && pairOf(annotations, key)?.value;
    if (!isScalar(message)) return [];
    const [start, end] = message.range!;
    const prose = file.text.slice(start, end).replace(/\{\{.*?\}\}/gs, (action) => "_".repeat(action.length));
    const splices = (pattern: RegExp, anew: typeof hold): Splice[] =>
      [...prose.matchAll(pattern)].flatMap((match) => {
        const text = anew(match);
        return text ? { from: start + match.index, to: start + match.index + match[0].length, text } : [];
      });
    return [...splices(THRESHOLD, threshold), ...splices(HOLD, hold)];
  });
}
