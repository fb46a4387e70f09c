import { mayMatch, sampledExamples } from "../../model/metrics/examples.js";
import { storedLabels } from "../../model/metrics/metrics.js";
import { shapesSelected } from "../../model/metrics/scope.js";
import type { SeriesShape } from "../../model/metrics/shapes.js";
import { descendants, type Selector } from "../../prometheus/promql/ast.js";
import { findSelectors } from "../../prometheus/promql/reads.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import type { Config } from "../../setup/config/config.js";
import type { ExprProblem } from "./problem.js";

/** With this share of a total from elsewhere, a ratio is at most half of what the drills see. */
const DILUTED = 0.5;

/** Ratios whose total, in the sample, is mostly traffic that the drills don't make, such as another service's. */
export function dilutionProblems(rule: Rule, _: RuleSet, config: Config): ExprProblem[] {
  const parts = descendants(rule.expr);
  const kept = parts.flatMap((part) => (part.kind === "aggregation" && part.grouping.keep ? part.grouping.names : []));
  return parts
    .flatMap((part) => (part.kind === "binary" && part.op === "/" ? findSelectors(part.right) : []))
    .flatMap(({ selector }) =>
      shapesSelected(config, selector.matchers).flatMap((shape) => dilutedLabels(shape, selector, kept, config)),
    );
}

function dilutedLabels(shape: SeriesShape, selector: Selector, kept: string[], config: Config): ExprProblem[] {
  const { family, name } = shape;
  const sampled = config.metrics.sample?.get(family.name)?.series.filter((one) => one.name === name) ?? [];
  const selected = sampled.filter((_, i) => {
    const stored = storedLabels(config, family, sampledExamples(config, shape)[i]!);
    return stored && selector.matchers.every((matcher) => mayMatch(matcher, stored));
  });
  const total = (series: typeof sampled): number => series.reduce((sum, { value }) => sum + value, 0);
  return Object.entries(family.labels).flatMap(([label, ours]) => {
    if (typeof ours !== "string" || ours.startsWith("$") || kept.includes(label)) return [];
    const made = [ours, ...(family.background?.requests ?? []).map(({ labels }) => labels[label])];
    const share = total(selected.filter(({ labels }) => !made.includes(labels[label] ?? ""))) / total(selected);
    if (!(share >= DILUTED && share < 1)) return [];
    return { kind: "diluted", at: selector, label, ours, percent: Math.floor(share * 100) };
  });
}
