import { ANY_VALUE, isUnborn, madeExamples, mayMatch, sampledExamples } from "../../model/metrics/examples.js";
import { UP } from "../../model/metrics/family.js";
import { familyRelabelling } from "../../model/metrics/metrics.js";
import { selectsOtherServer, shapesSelected } from "../../model/metrics/scope.js";
import type { SeriesShape } from "../../model/metrics/shapes.js";
import type { Expr, Selector } from "../../prometheus/promql/ast.js";
import { labelValue } from "../../prometheus/promql/labels.js";
import { storedSpelling } from "../../prometheus/promql/limits.js";
import { formatMatcher } from "../../prometheus/promql/matchers.js";
import { findSelectors } from "../../prometheus/promql/reads.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { findProducers } from "../../prometheus/rules/dependencies.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import { relabel } from "../../prometheus/scrape/relabel.js";
import type { Config } from "../../setup/config/config.js";
import { nameProblem } from "./names.js";
import type { ExprProblem } from "./problem.js";

/** Selectors that can match no series of our target. */
export function selectorProblems(rule: Rule, ruleSet: RuleSet, config: Config): ExprProblem[] {
  return findSelectors(rule.expr).flatMap(({ selector }) => {
    if (findProducers(ruleSet, selector).length > 0) return [];
    const shapes = shapesSelected(config, selector.matchers);
    if (shapes.length === 0)
      return selectsOtherServer(config, selector.matchers) ? [] : (nameProblem(selector, ruleSet, config) ?? []);
    const problems = shapes.map((shape) => (shape.family === UP ? undefined : problemAgainst(shape, selector, config)));
    return problems.includes(undefined) ? [] : problems[0]!;
  });
}

function problemAgainst(shape: SeriesShape, selector: Selector, config: Config): ExprProblem | undefined {
  const { matchers } = selector;
  const known = [...madeExamples(config, shape, matchers), ...sampledExamples(config, shape)];
  const scraped = known.length > 0 ? known : [shape.scraped];
  const isSelected = (labels: Labels): boolean => matchers.every((matcher) => mayMatch(matcher, labels));
  const steps = familyRelabelling(config.metrics, shape.family);
  const stages = [scraped];
  for (const step of steps) {
    const before = stages.at(-1)!;
    if (before.some((labels) => step.sourceLabels.some((name) => labelValue(labels, name).includes(ANY_VALUE))))
      return undefined;
    stages.push(before.map((labels) => relabel(labels, [step], config.major)).filter((labels) => labels !== undefined));
  }
  const stored = stages.at(-1)!;
  if (stored.some(isSelected)) return undefined;

  const culprit = matchers.find((matcher) => !stored.some((labels) => mayMatch(matcher, labels)));
  const lastAlive = stages.findLastIndex((stage) => (stored.length > 0 ? stage.some(isSelected) : stage.length > 0));
  if (lastAlive >= 0) {
    const isWhole = stored.length === 0 || !culprit || culprit.name === "__name__";
    const dropped = { kind: "dropped", metric: shape.name, by: steps[lastAlive]!.place } as const;
    return isWhole ? { ...dropped, at: selector } : { ...dropped, at: culprit, matcher: formatMatcher(culprit) };
  }
  return culprit && !isUnborn(config, shape) ? labelProblem(shape, culprit, stored) : undefined;
}

function labelProblem(shape: SeriesShape, at: Selector["matchers"][number], stored: Labels[]): ExprProblem | undefined {
  const values = [...new Set(stored.map((labels) => labelValue(labels, at.name)))].filter((value) => value !== "");
  const subject = { at, metric: shape.name, matcher: formatMatcher(at), label: at.name };
  if (values.length === 0) {
    const labels = [...new Set(stored.flatMap(Object.keys))].filter((name) => name !== "__name__");
    return { kind: "no_such_label", ...subject, labels };
  }
  // Of a label that nobody has explained, a scrape shows only the values so far.
  if (!shape.isModelled && at.name !== "le") return undefined;
  return { kind: "no_such_value", ...subject, values, spelling: storedSpelling(at, values) };
}

export const isAbsentCall = (expr: Expr): boolean => expr.kind === "call" && expr.name.startsWith("absent");
