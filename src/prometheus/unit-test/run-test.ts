// One test of a file: its series are loaded, every rule runs, and then each case is checked.
import { formatDuration } from "../../base/duration.js";
import type { Place, Problem } from "../../base/problem.js";
import { didYouMean } from "../../base/suggest.js";
import type { Yaml } from "../files/yaml.js";
import { PromqlError } from "../promql/error.js";
import { explainExpr } from "../promql/explain.js";
import { formatLabels } from "../promql/labels.js";
import { Store } from "../promql/store.js";
import { blameChain } from "../rules/blame.js";
import type { EvaluatedAlert } from "../rules/evaluated-alert.js";
import { countEvaluations } from "../rules/plan.js";
import { readExpr } from "../rules/read-group.js";
import type { Rule, RuleSet } from "../rules/rule-set.js";
import { queryAt, RuleRun } from "../rules/run.js";
import { alertDifferences, type Difference, sampleDifferences } from "./difference.js";
import { readInputSeries } from "./input-series.js";
import type { AlertCase, QueryCase, Test, TestFile } from "./test-file.js";

export interface TestFailureDetail extends Partial<Place> {
  message: string;
}

/** A case that didn't hold, or a rule that couldn't be evaluated. */
export interface TestFailure extends Place {
  /** The test's name, if it has one. */
  test?: string;
  message: string;
  details: TestFailureDetail[];
}

export function runTest(test: Test, file: TestFile, ruleSet: RuleSet, warn: (problem: Problem) => void): TestFailure[] {
  const { start, externalLabels, externalUrl } = test;
  const interval = file.evaluationInterval;
  const length = [...test.alerts, ...test.queries].reduce((longest, { time }) => Math.max(longest, time), 0);
  const end = start + (countEvaluations(test.node, length, interval) - 1) * interval;
  const series = readInputSeries(test.node.at("input_series"), {
    major: ruleSet.major,
    start,
    interval: test.interval,
    last: end,
    warn,
  });
  // A group that isn't listed ranks with the first.
  const rank = (name: string): number => Math.max(0, file.groupOrder.indexOf(name));
  const lockstep = ruleSet.groups.toSorted((a, b) => rank(a.name) - rank(b.name));
  const run = new RuleRun(ruleSet, new Store(series), { start, end, interval, externalLabels, externalUrl, lockstep });

  const failure = (node: Yaml, message: string, details: TestFailureDetail[]): TestFailure[] =>
    details.length === 0 ? [] : [{ ...node.placeOf(), test: test.name || undefined, message, details }];
  const broken = run.failures().flatMap(({ rule, at, message }) => {
    const { name, node } = ruleSet.rules[rule]!;
    return failure(test.node, `${name} failed to evaluate at ${formatDuration(at - start)}`, [
      { ...node.placeOf(["expr"]), message },
    ]);
  });
  if (broken.length > 0) return broken;

  const store = test.queries.length > 0 ? run.wholeStore() : run.scraped;
  return [
    ...test.alerts.flatMap((each) =>
      failure(each.node, `${each.name} at ${formatDuration(each.time)}`, checkAlerts(each, run, warn)),
    ),
    ...test.queries.flatMap((each) => {
      const expr = String(each.node.at("expr").value).trim().replace(/\s+/g, " ");
      return failure(each.node, `${expr} at ${formatDuration(each.time)}`, checkQuery(each, run, store, file.fuzzy));
    }),
  ];
}

const detailOf = ({ node, message }: Difference): TestFailureDetail => ({ ...node?.placeOf(), message });

function checkAlerts(
  { node, name, time, expected }: AlertCase,
  run: RuleRun,
  warn: (problem: Problem) => void,
): TestFailureDetail[] {
  const { start, interval } = run.options;
  const at = start + time - (time % interval);
  const alerts = run.ruleSet.rules.filter(({ kind }) => kind === "alert");
  const rules = alerts.filter((rule) => rule.name === name);
  if (rules.length === 0) {
    const problem = { ...node.placeOf(["alertname"]), message: `no rule is named "${name}"` };
    const next = didYouMean(
      name,
      alerts.map((rule) => rule.name),
    );
    if (expected.length > 0) return [{ ...problem, message: `${problem.message}. ${next}` }];
    warn({ ...problem, message: `${problem.message}, so this case cannot fail`, next });
  }
  const active = (rule: Rule): EvaluatedAlert[] =>
    run.outcomes.get(rule)!.state.alerts.filter(({ pendingAt, endedAt = Infinity }) => pendingAt <= at && at < endedAt);
  const firing = rules.flatMap((rule) =>
    active(rule)
      .filter(({ firedAt = Infinity }) => firedAt <= at)
      .map((alert) => ({ labels: alert.labels, annotations: run.annotationsOf(rule, alert, at) })),
  );
  const differences = alertDifferences(expected, firing);
  const reasons = differences.some(({ isMissing }) => isMissing)
    ? rules.flatMap((rule) => whySilent(rule, active(rule), run, at))
    : [];
  return [...differences.map(detailOf), ...reasons];
}

function whySilent(rule: Rule, active: EvaluatedAlert[], run: RuleRun, at: number): TestFailureDetail[] {
  const pending = active.filter(({ firedAt = Infinity }) => firedAt > at);
  if (active.length > 0) {
    return pending.map(({ labels, pendingAt }) => ({
      ...rule.node.placeOf(["for"]),
      message: `${formatLabels({ ...labels, alertname: "" })} has been pending for ${formatDuration(at - pendingAt)} of ${formatDuration(rule.holdFor)}`,
    }));
  }
  const when = (time: number): string => `at ${formatDuration(time - run.options.start)}`;
  const chain = blameChain(run.ruleSet, rule, (each) => {
    const { store, grid, options } = run.viewOf(each);
    const start = at - run.tasks.get(each)!.queryOffset;
    return explainExpr(each.expr, store, { ...grid, start, count: 1 }, { ...options, when });
  });
  return chain.map(({ rule, found }) => ({
    ...rule.node.at("expr").placeIn(found.from, found.to),
    message: [found.message, found.hint].join("\n  ").trim(),
  }));
}

function checkQuery(
  { node, time, expected }: QueryCase,
  run: RuleRun,
  store: Store,
  fuzzy: boolean,
): TestFailureDetail[] {
  const { major } = run.ruleSet;
  const expr = readExpr(node.at("expr"), major);
  try {
    const got = queryAt(expr, store, run.options.start + time, { major, subqueryStep: run.options.interval });
    return sampleDifferences(expected, got, fuzzy).map(detailOf);
  } catch (error) {
    if (!(error instanceof PromqlError)) throw error;
    return [{ ...node.at("expr").placeIn(error.from, error.to), message: error.message }];
  }
}
