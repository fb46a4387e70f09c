import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { formatLabels } from "../../../src/prometheus/promql/labels.js";
import { parse } from "../../../src/prometheus/promql/parse.js";
import { Store } from "../../../src/prometheus/promql/store.js";
import { queryAt, RuleRun } from "../../../src/prometheus/rules/run.js";
import { runTestFiles } from "../../../src/prometheus/unit-test/run-file.js";
import { folderWith } from "../../support/cli.js";
import { has } from "../../support/needs.js";
import { inputSeries, ruleGroups } from "./generate.js";
import { MINUTE, promtoolVerdicts, ruleSetOf, seriesOf } from "./support.js";

const WRITTEN = '{__name__=~"r.|ALERTS.*"} >= -Inf';

/** A test file that expects, at every evaluation, exactly what we compute. */
function testOfOurResults(groups, input, order, major) {
  const ruleSet = ruleSetOf(groups, major);
  const externalLabels = { region: "eu" };
  const options = {
    start: 0,
    end: 30 * MINUTE,
    interval: MINUTE,
    externalLabels,
    lockstep: order.map((i) => ruleSet.groups[i]),
  };
  const run = new RuleRun(ruleSet, new Store(seriesOf(input)), options);
  const store = run.wholeStore();
  const times = Array.from({ length: 31 }, (_, i) => i * MINUTE);
  const alertCase = (rule, at) => ({
    alertname: rule.name,
    eval_time: `${at}ms`,
    exp_alerts: run.outcomes
      .get(rule)
      .state.alerts.filter(({ firedAt, endedAt }) => firedAt <= at && !(endedAt <= at))
      .map((alert) => ({ exp_labels: alert.labels, exp_annotations: run.annotationsOf(rule, alert, at) })),
  });
  const queryCase = (at) => ({
    expr: WRITTEN,
    eval_time: `${at}ms`,
    exp_samples: queryAt(parse(WRITTEN, major), store, at, { major, subqueryStep: MINUTE }).map(
      ({ labels, value }) => ({
        labels: formatLabels(labels),
        value,
      }),
    ),
  });
  const test = {
    input_series: input,
    external_labels: externalLabels,
    alert_rule_test: ruleSet.rules
      .filter(({ kind }) => kind === "alert")
      .flatMap((rule) => times.map((at) => alertCase(rule, at))),
    promql_expr_test: times.map(queryCase),
  };
  const file = { rule_files: ["rules.yml"], group_eval_order: order.map((i) => `g${i}`), tests: [test] };
  return join(folderWith({ "rules.yml": JSON.stringify({ groups }), "test.yml": JSON.stringify(file) }), "test.yml");
}

describe.skipIf(!has.tools).each([2, 3])("generated rules, against promtool %i", { timeout: 120_000 }, (major) => {
  it.each([false, true])("give the same alerts and series (loops: %s)", async (loops) => {
    const settings = fc.constantFrom(
      {},
      {},
      {},
      { query_offset: "1m" },
      { query_offset: "20s" },
      { limit: 3, interval: "7m" },
    );
    const order = fc.shuffledSubarray([0, 1, 2], { minLength: 3 });
    const cases = fc.sample(fc.tuple(ruleGroups({ loops, settings }), inputSeries, order), {
      seed: major,
      numRuns: 10,
    });
    const files = cases.map((each) => testOfOurResults(...each, major));
    const ours = [...runTestFiles(files, major)];
    for (const [i, real] of (await promtoolVerdicts(files, major)).entries()) {
      expect(ours[i].status, `${JSON.stringify(cases[i])}\n${real.output.slice(0, 2000)}`).toBe(real.status);
    }
    expect(ours.filter(({ status }) => status === "pass").length).toBeGreaterThan(cases.length / 3);
  });
});
