// What `run` makes of a fresh set-up: a guess earns no pass and shows no gap, and an answer settles it.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { askNobody } from "../../../src/cli/init/ask.js";
import { init } from "../../../src/cli/init/init.js";
import { runScenarios } from "../../../src/testing/run-scenarios.js";
import { folderWith, ROOT } from "../../support/cli.js";

const rules = (expr) =>
  `groups: [{ name: g, rules: [{ alert: A, expr: '${expr}', for: 2m, labels: { severity: critical } }] }]`;

const ERRORS = 'sum(rate(mcp_tool_calls_total{status="error"}[5m])) / sum(rate(mcp_tool_calls_total[5m])) > 0.1';
const CALLS = 'mcp_tool_calls_total{status="success"} 410\nmcp_tool_calls_total{status="error"} 2';

const scraping = (job) => `rule_files: [rules.yml]
alerting: { alertmanagers: [{ static_configs: [{ targets: ["127.0.0.1:9"] }] }] }
scrape_configs: [{ job_name: ${job}, static_configs: [{ targets: ["${job}:1"] }] }]`;

const HTTP = "http_server_request_duration_seconds";
const requests = (method, fast, count, sum) =>
  [
    `_bucket{le="1",@} ${fast}`,
    `_bucket{le="10",@} ${fast}`,
    `_bucket{le="+Inf",@} ${count}`,
    `_sum{@} ${sum}`,
    `_count{@} ${count}`,
  ]
    .map((line) => `${HTTP}${line.replace("@", `http_request_method="${method}"`)}\n`)
    .join("");

const HELM_RELEASE = `kind: HelmRelease\nspec:\n  values:\n    ${rules("node_load1 > 9")}`;

async function setUp(expr, files, ask) {
  process.chdir(folderWith({ "rules.yml": rules(expr), ...files }));
  onTestFinished(() => process.chdir(ROOT));
  await init("metrics.txt" in files ? { sample: "metrics.txt" } : {}, ask);
  appendFileSync("firedrill.yaml", "protocols: [2026-07-28]\n");
}

const statusOf = async (scenario) => (await runScenarios({ scenarios: [scenario] })).status;

test.each([
  ["a sampled counter", "fast-burn", "unknown", "pass", ERRORS, { "metrics.txt": CALLS }],
  ["a label that only the rules mention", "fast-burn", "unknown", "pass", ERRORS, {}],
  ["a count of other failures", "fast-burn", "fail", "fail", "rate(mcp_otlp_export_failures_total[5m]) > 0", {}],
  ["the server's job", "server-down", "unknown", "pass", "up == 0", { "p.yml": scraping("notes") }],
  ["a collector's job", "server-down", "fail", "fail", "up == 0", { "p.yml": scraping("otel-collector") }],
  [
    "the server's job behind a collector",
    "fast-burn",
    "unknown",
    "pass",
    ERRORS.replace("{", '{job="notes",'),
    { "p.yml": scraping("otel-collector").replace('static_configs: [{ targets: ["otel', "honor_labels: true, $&") },
  ],
  ["a blackbox probe", "server-down", "unknown", "pass", 'probe_success{job="mcp-probe"} == 0', {}],
  [
    "kube-state-metrics",
    "server-down",
    "unknown",
    "pass",
    'kube_deployment_status_replicas_available{deployment="mcp"} == 0',
    {},
  ],
  [
    "a Helm release among the rules",
    "server-down",
    "unknown",
    "pass",
    'up{job="mcp"} == 0',
    { "release.yml": HELM_RELEASE },
  ],
  [
    "streams in a latency histogram",
    "healthy",
    "fail",
    "fail",
    `histogram_quantile(0.99, sum by (le) (rate(${HTTP}_bucket[5m]))) > 2`,
    { "metrics.txt": `# TYPE ${HTTP} histogram\n${requests("POST", 950, 950, 76)}${requests("GET", 0, 60, 7500)}` },
  ],
])(
  "with %s, %s gives %s, and %s once the marks are gone",
  { timeout: 120_000 },
  async (_, scenario, before, after, expr, files) => {
    await setUp(expr, files, askNobody);
    const marked = await statusOf(scenario);
    writeFileSync("firedrill.yaml", readFileSync("firedrill.yaml", "utf8").replaceAll("guess: true", "guess: false"));
    expect([marked, await statusOf(scenario)]).toEqual([before, after]);
  },
);

test.each([
  ["yes", "pass"],
  ["no", "fail"],
])("answering %s about isError makes fast-burn %s", { timeout: 120_000 }, async (answer, status) => {
  const ask = async ({ text, guess }) => ({ value: text.includes("returns isError") ? answer : guess, isGuess: false });
  await setUp(ERRORS, { "metrics.txt": CALLS }, ask);
  expect(await statusOf("fast-burn")).toBe(status);
});
