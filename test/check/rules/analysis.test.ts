import { join } from "node:path";
import { expect, test } from "vitest";
import { ruleProblems } from "../../../src/check/rules/problems.js";
import { putsInScope, scopeRules } from "../../../src/check/rules/scope.js";
import { loadRules } from "../../../src/prometheus/rules/load.js";
import { loadConfig } from "../../../src/setup/config/load.js";
import { folderWith } from "../../support/cli.js";

const FILES = {
  "metrics.txt": `tool_calls_total 5
tool_calls 1
node_tool_runs_total 5
process_open_fds 9
# TYPE tool_seconds histogram
tool_seconds_bucket{le="10"} 1
tool_seconds_bucket{le="+Inf"} 1
`,
  "firedrill.yaml": `rules: rules.yml
sample: metrics.txt
target: { job: shop-mcp }
intervals: { scrape: 30s }
unrelated: [process_*, tool_calls]
metrics:
  tool_calls_total: { count: handler }
  node_tool_runs_total: { count: handler }
  tool_seconds: { time: handler }`,
};

function analyse(expr) {
  const rules = JSON.stringify({ groups: [{ name: "g", rules: [{ alert: "A", expr }] }] });
  const config = loadConfig({ config: join(folderWith({ ...FILES, "rules.yml": rules }), "firedrill.yaml") });
  const ruleSet = loadRules(config.rules, config.major);
  return { input: scopeRules(ruleSet, config).inputs[0][0], problems: ruleProblems(ruleSet, config) };
}

test.each([
  ["tool_calls_total", "modelled", ["simulated", "real"]],
  ["node_tool_runs_total", "modelled", ["simulated", "real"]],
  ["tool_cals_total", "misspelt", ["simulated", "real"]],
  ["tool_seconds", "misspelt", ["simulated", "real"]],
  ["tool_calls", "unrelated", ["simulated", "real"]],
  ["tool_calls_total2", "foreign", ["real"]],
  ['up{job=~"shop-mcp.+"}', "foreign", ["real"]],
  ["process_open_fds", "unrelated", ["simulated"]],
  ["kube_pod_info", "foreign", []],
])("%s is %s, and in scope on these stacks: %j", (expr, kind, stacks) => {
  const { input } = analyse(expr);
  expect([input.kind, ["simulated", "real"].filter((stack) => putsInScope(input, stack))]).toEqual([kind, stacks]);
});

test.each([
  ["tool_cals_total", "tool_calls_total"],
  ["node_tool_runs", "node_tool_runs_total"],
])("the scope and the problem of %s agree that it means %s", (expr, meant) => {
  const { input, problems } = analyse(expr);
  expect(input.typo.meant.value).toBe(meant);
  expect(problems).toMatchObject([{ kind: "no_such_metric", meant }]);
});

test.each([
  [
    "topk(3, histogram_quantile(0.9, rate(tool_seconds_bucket[5m]))) * 1000 > 10000",
    { kind: "top_bucket", ceiling: { metric: "tool_seconds", bound: 10, value: 10_000 } },
  ],
  ["changes(tool_calls_total[45s])", { kind: "short_window", holds: "sometimes", enough: 120_000 }],
  ['tool_seconds_bucket{le=~"5|10"}', { kind: "no_such_value", spelling: "10.0" }],
  ["histogram_count(rate(tool_seconds[5m]))", { kind: "native_histogram", metric: "tool_seconds" }],
])("the problem of %s is plain data", (expr, expected) => {
  const { problems } = analyse(expr);
  expect(structuredClone(problems)).toMatchObject([{ alert: "A", place: { line: 1 }, ...expected }]);
});
