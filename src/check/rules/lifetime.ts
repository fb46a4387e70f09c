// Rules that read a counter's total, and so depend on how long its process has been up.

import { HOUR } from "../../base/duration.js";
import type { Scraping } from "../../model/metrics/metrics.js";
import { shapesSelected } from "../../model/metrics/scope.js";
import { isCounter } from "../../model/metrics/shapes.js";
import { children, descendants, type Expr, isRange, type Selector } from "../../prometheus/promql/ast.js";
import { findSelectors } from "../../prometheus/promql/reads.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import type { ExprProblem } from "./problem.js";

/** These give the same result whatever a counter had reached before. */
const BLIND_TO_TOTALS = new Set(
  `rate irate increase delta idelta deriv changes resets count group timestamp absent
  count_over_time present_over_time absent_over_time`.split(/\s+/),
);

function totalsIn(expr: Expr, scraping: Scraping): Selector[] {
  if (expr.kind === "selector")
    return shapesSelected(scraping, expr.matchers).some((shape) => isCounter(shape, scraping)) ? [expr] : [];
  const name = expr.kind === "call" ? expr.name : expr.kind === "aggregation" || expr.kind === "binary" ? expr.op : "";
  // Of their right side, these take only which series exist.
  const isFilter = name === "and" || name === "unless";
  return children(expr).flatMap((child, i) => {
    const isBlind = isFilter ? i === 1 : BLIND_TO_TOTALS.has(name);
    // An operator may have compared or divided the total first.
    return isBlind && !descendants(child).some(({ kind }) => kind === "binary") ? [] : totalsIn(child, scraping);
  });
}

/** The shortest uptime at which to try the rules too. Undefined if none reads a total. */
export function shortestUptime(rules: Rule[], scraping: Scraping): number | undefined {
  const reaches = rules.flatMap(({ expr }) => {
    const totals = totalsIn(expr, scraping);
    return totals.length > 0 ? findSelectors(expr).filter(({ selector }) => totals.includes(selector)) : [];
  });
  return reaches.length > 0 ? Math.max(HOUR, ...reaches.map(({ reach }) => reach)) : undefined;
}

/** Whether it reads nothing but the latest samples. A rule that also looks back may use a total as its baseline. */
export function readsOnlyLatest({ expr }: Rule): boolean {
  const looksBack = (part: Expr): boolean =>
    isRange(part) || (part.kind === "selector" && (part.offset !== 0 || part.at !== undefined));
  return !descendants(expr).some(looksBack);
}

/** Ratios and quantiles of all that a process has ever counted. */
export function lifetimeProblems(rule: Rule, _: RuleSet, scraping: Scraping): ExprProblem[] {
  const search = (expr: Expr): ExprProblem[] => {
    const isQuantile = expr.kind === "call" && expr.name === "histogram_quantile";
    const isRatio =
      expr.kind === "binary" && expr.op === "/" && children(expr).every((side) => totalsIn(side, scraping).length > 0);
    const [at] = isQuantile || isRatio ? totalsIn(expr, scraping) : [];
    return at ? [{ kind: "lifetime", at }] : children(expr).flatMap(search);
  };
  return search(rule.expr);
}
