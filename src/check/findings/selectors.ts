import { formatPlace } from "../../base/problem.js";
import { didYouMean, nearest } from "../../base/suggest.js";
import { ANY, isUnborn, madeExamples, mayMatch, sampledExamples } from "../../model/metrics/examples.js";
import { UP } from "../../model/metrics/family.js";
import { relabellingOf } from "../../model/metrics/metrics.js";
import { shapesSelected } from "../../model/metrics/scope.js";
import type { Shape } from "../../model/metrics/shapes.js";
import type { Selector } from "../../prometheus/promql/ast.js";
import { labelValue } from "../../prometheus/promql/labels.js";
import { formatMatcher } from "../../prometheus/promql/matchers.js";
import { selectorsOf } from "../../prometheus/promql/reads.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { producersOf } from "../../prometheus/rules/dependencies.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import { relabel } from "../../prometheus/scrape/relabel.js";
import type { Config } from "../../setup/config/config.js";
import { listed } from "../../setup/config/sample.js";
import type { Flaw } from "./flaw.js";
import { nameFlaw } from "./names.js";

/** Selectors that can match no series of our target. */
export function selectorFlaws(rule: Rule, ruleSet: RuleSet, config: Config): Flaw[] {
  return selectorsOf(rule.expr).flatMap(({ selector }) => {
    if (producersOf(ruleSet, selector).length > 0) return [];
    const shapes = shapesSelected(config, selector.matchers);
    if (shapes.length === 0) return nameFlaw(selector, ruleSet, config) ?? [];
    const flaws = shapes.map((shape) => (shape.family === UP ? undefined : flawAgainst(shape, selector, config)));
    return flaws.includes(undefined) ? [] : flaws[0]!;
  });
}

function flawAgainst(shape: Shape, selector: Selector, config: Config): Flaw | undefined {
  const { matchers } = selector;
  const known = [...madeExamples(config, shape, matchers), ...sampledExamples(config, shape)];
  const scraped = known.length > 0 ? known : [shape.scraped];
  const isSelected = (labels: Labels): boolean => matchers.every((matcher) => mayMatch(matcher, labels));
  const steps = relabellingOf(config.metrics, shape.family);
  const stages = [scraped];
  for (const step of steps) {
    const before = stages.at(-1)!;
    if (before.some((labels) => step.sourceLabels.some((name) => labelValue(labels, name).includes(ANY))))
      return undefined;
    stages.push(before.map((labels) => relabel(labels, [step], config.major)).filter((labels) => labels !== undefined));
  }
  const stored = stages.at(-1)!;
  if (stored.some(isSelected)) return undefined;

  const culprit = matchers.find((matcher) => !stored.some((labels) => mayMatch(matcher, labels)));
  const lastAlive = stages.findLastIndex((stage) => (stored.length > 0 ? stage.some(isSelected) : stage.length > 0));
  if (lastAlive >= 0) {
    const isWhole = stored.length === 0 || !culprit || culprit.name === "__name__";
    const what = isWhole ? shape.name : `what ${formatMatcher(culprit)} selects of ${shape.name}`;
    return {
      at: isWhole ? selector : culprit,
      message: `the relabelling at ${formatPlace({ ...steps[lastAlive]!.place, column: undefined })} drops ${what}`,
      next: "Keep it in metric_relabel_configs, or select what Prometheus stores.",
    };
  }
  return culprit && !isUnborn(config, shape) ? labelFlaw(shape, culprit, stored, config) : undefined;
}

function labelFlaw(
  shape: Shape,
  matcher: Selector["matchers"][number],
  stored: Labels[],
  config: Config,
): Flaw | undefined {
  const values = [...new Set(stored.map((labels) => labelValue(labels, matcher.name)))].filter((value) => value !== "");
  const { sample } = config.metrics;
  const subject = sample ? shape.name : `${shape.name}, as declared,`;
  if (values.length === 0) {
    const names = new Set(stored.flatMap(Object.keys).filter((name) => name !== "__name__"));
    const guess = nearest(matcher.name, names, 1).length > 0 ? `${didYouMean(matcher.name, names)} ` : "";
    const ifTarget = "If Prometheus adds it, put it under `target` in firedrill.yaml.";
    const [written, label] = [formatMatcher(matcher), `label "${matcher.name}"`];
    return sample
      ? {
          at: matcher,
          message: `${shape.name} has no ${label} in the sample, so ${written} matches nothing`,
          next: `${guess || `It has ${[...names].join(", ")}. `}${ifTarget} If only failures have it, scrape again after one.`,
        }
      : {
          at: matcher,
          message: `no ${label} is declared for ${shape.name}, so in the drills ${written} matches nothing`,
          next: `${guess}If the server exports it, declare it, or give a \`sample\`. ${ifTarget}`,
        };
  }
  // Of a label that nobody has explained, a scrape shows only the values so far.
  if (!shape.isModelled && matcher.name !== "le") return undefined;
  const isStatus = values.length > 50 && values.every((value) => /^\d{3}$/.test(value));
  const spelling = matcher.name === "le" && values.find((value) => Number(value) === Number(matcher.value));
  return {
    at: matcher,
    message: `${formatMatcher(matcher)} matches nothing: "${matcher.name}" of ${subject} is ${isStatus ? "an HTTP status, such as 503" : listed(values)}`,
    next: spelling
      ? `Prometheus ${config.major} stores this bound as "${spelling}". Match it so, or set prometheus.version in firedrill.yaml.`
      : "Select a value that it has, or correct its declaration in firedrill.yaml.",
  };
}
