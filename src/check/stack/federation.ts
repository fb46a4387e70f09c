// A job that scrapes /federate gets only the series that its match[] parameters select.

import { memo } from "../../base/memo.js";
import { ANY_VALUE, madeExamples, sampledExamples } from "../../model/metrics/examples.js";
import { UP } from "../../model/metrics/family.js";
import { selectsStored, shapesSelected } from "../../model/metrics/scope.js";
import type { SeriesShape } from "../../model/metrics/shapes.js";
import type { ScrapeJob } from "../../prometheus/config/job.js";
import { knownLabels } from "../../prometheus/config/targets.js";
import { items, text } from "../../prometheus/files/fields.js";
import type { Yaml } from "../../prometheus/files/yaml.js";
import { descendants } from "../../prometheus/promql/ast.js";
import { PromqlError } from "../../prometheus/promql/error.js";
import { labelValue } from "../../prometheus/promql/labels.js";
import type { Matcher } from "../../prometheus/promql/matchers.js";
import { parse } from "../../prometheus/promql/parse.js";
import type { Labels, PrometheusMajor } from "../../prometheus/promql/series.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import type { Config } from "../../setup/config/config.js";
import type { RuleInput } from "../rules/input.js";
import { alertsReading, type StackContext, stackProblem } from "./problem.js";

type Answer = "yes" | "maybe" | "no";

export function federationProblems(context: StackContext, { targets, params }: ScrapeJob): StackProblem[] {
  const { config, scope } = context;
  const all = knownLabels(targets);
  if (all.length === 0 || !all.every(({ __metrics_path__: path = "" }) => /\/federate$/.test(path))) return [];
  const list = params.at("match[]");
  const about = { link: "evidence", place: list.placeOf() } as const;
  const selectors = items(list).map((node) => readSelector(node, config.major));
  if (selectors.length === 0) {
    const message = "this job has no match[] under params, so /federate gives it no series";
    return stackProblem(context, { ...about, message, next: "Add one that selects the server's series." });
  }
  if (selectors.includes(undefined)) {
    const place = items(list)[selectors.indexOf(undefined)]!.placeOf();
    const message = "this is not a series selector, so /federate refuses the scrape";
    return stackProblem(context, { ...about, place, message, next: 'Write one such as {job="NAME"}.' });
  }
  const given = (selectors as Matcher[][]).filter(({ length }) => length > 0);
  const answerFor = memo((input: RuleInput) => federates(input, given, config));
  const isLost = (input: RuleInput): boolean => answerFor(input) === "no";
  const hasOtherBranch = ({ rule }: RuleInput): boolean =>
    descendants(rule.expr).some((part) => part.kind === "binary" && ["or", "unless"].includes(part.op));
  const stopped = scope.alerts
    .map(({ index }) => index)
    .filter((index) => {
      const inputs = scope.inputs[index]!;
      return inputs.some(isLost) && (inputs.every(isLost) || !inputs.some(hasOtherBranch));
    });
  const reading = alertsReading(context, (input) => answerFor(input) !== undefined);
  const doubted = alertsReading(context, (input) => (answerFor(input) ?? "yes") !== "yes");
  // With no rule left that hears the server, quiet proves nothing either.
  const unlessAll = (rules: number[]): number[] | undefined =>
    rules.length > 0 && rules.length === reading.length ? undefined : rules;
  const names = scope.alerts
    .flatMap(({ index }) => scope.inputs[index]!.filter(isLost))
    .map((one) => one.selector.name);
  return [
    ...stackProblem(context, {
      ...about,
      rules: unlessAll(stopped),
      message: `no match[] selects the server's ${names[0] ?? "series"} as the rules read it, so /federate leaves it out`,
      next: "Add one that does.",
    }),
    ...stackProblem(context, {
      ...about,
      rules: unlessAll(doubted.filter((index) => !stopped.includes(index))),
      message: "match[] may leave out some of the server's series that the rules read",
      next: "Widen it, or give the labels that it selects on under `target`.",
      unless: { vouch: "match", when: "If it selects them all" },
    }),
  ];
}

function readSelector(node: Yaml, major: PrometheusMajor): readonly Matcher[] | undefined {
  const [, name, braces] = /^\s*([\w:]*)\s*(?:\{(.*)\})?\s*$/s.exec(text(node)) ?? [];
  if (!name && braces === undefined) return undefined;
  try {
    // Unlike a query, it may have only matchers that pass an empty value, as {job=~".*"} has.
    const expr = parse(`${name}{_="_",${braces ?? ""}}`, major);
    return expr.kind === "selector" ? expr.matchers.filter((one) => one.name !== "_") : undefined;
  } catch (error) {
    if (error instanceof PromqlError) return undefined;
    throw error;
  }
}

/** Whether all that a rule reads of the server is federated, or none. Undefined if it reads nothing that would be. */
function federates({ selector: { matchers } }: RuleInput, selectors: Matcher[][], config: Config): Answer | undefined {
  const isFederated = ({ family }: SeriesShape): boolean =>
    family === UP ? config.stack.pipeline === "scraped" && config.metrics.honorLabels : !family.target;
  const answers = shapesSelected(config, matchers)
    .filter(isFederated)
    .flatMap((shape) =>
      (shape.isModelled
        ? madeExamples(config, shape, [...matchers, ...selectors.flat()])
        : sampledExamples(config, shape)
      )
        .filter((scraped) => selectsStored(config, shape, matchers, scraped))
        .map((scraped): Answer => {
          const each = selectors.map((one) => one.map((matcher) => meets(matcher, scraped, shape, config)));
          if (each.some((one) => one.every((answer) => answer === "yes"))) return "yes";
          return each.every((one) => one.includes("no")) ? "no" : "maybe";
        }),
    );
  return answers.every((answer) => answer === answers[0]) ? answers[0] : "maybe";
}

/** The series has the labels of the Prometheus that scraped it first. A sample from /federate shows those. */
function meets({ name, test }: Matcher, scraped: Labels, { family }: SeriesShape, { metrics, stack }: Config): Answer {
  const isOwn = ["__name__", "le"].includes(name) || Object.hasOwn(family.labels, name);
  const sampled = metrics.sample?.get(family.name)?.series[0]?.labels[name];
  const stated = metrics.honorLabels ? stack.target[name] : undefined;
  const value = isOwn ? (scraped[`exported_${name}`] ?? labelValue(scraped, name)) : (stated ?? sampled);
  if (value === undefined)
    return test(ANY_VALUE) || (name === "job" && test(metrics.target.job ?? "")) ? "yes" : "maybe";
  return test(value) ? "yes" : value.includes(ANY_VALUE) ? "maybe" : "no";
}
