// Public teams' monitoring, set up as the guide says. Each expected row was worked out from the team's rules.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { askNobody } from "../../../src/cli/init/ask.js";
import { init } from "../../../src/cli/init/init.js";
import { runScenarios as run } from "../../../src/testing/run-scenarios.js";
import { firedrill, folderWith, ROOT } from "../../support/cli.js";
import { corpus, has } from "../../support/needs.js";
import { renderChart } from "./helm.js";

const SCENARIOS = [
  "healthy",
  "server-down",
  "one-replica-failing",
  "fast-burn",
  "slow-calls",
  "dependency-timeout",
  "expired-credentials",
  "schema-violating-output",
];

function enter(files) {
  process.chdir(folderWith(files));
  onTestFinished(() => process.chdir(ROOT));
}

function enterTeam(team) {
  const names = readdirSync(corpus("teams", team));
  enter(Object.fromEntries(names.map((name) => [name, readFileSync(corpus("teams", team, name))])));
}

const edit = (file, change) => writeFileSync(file, change(readFileSync(file, "utf8")));
const confirmAll = (text) => text.replaceAll("guess: true", "guess: false").replace(/^left_out:.*/m, "");

/** For each scenario, once if both protocols agree: its status, then each alert that the fault caused, with the minute in which it first fired. */
async function table() {
  const { scenarios, rules, findings } = await run({ scenarios: SCENARIOS });
  const rows = scenarios.map(({ name, status, alerts, onset }) => {
    const caused = alerts.filter((alert) => alert.caused).toSorted((a, b) => a.firedAt - b.firedAt);
    const firsts = caused.filter((alert, i) => caused.findIndex((one) => one.name === alert.name) === i);
    return [
      `${name}: ${status}`,
      ...firsts.map((alert) => `${alert.name} ${Math.floor((alert.firedAt - onset) / 60)}`),
    ];
  });
  const inState = (wanted) => [
    `${wanted}:`,
    ...rules.filter(({ state }) => state === wanted).map(({ alert }) => alert),
  ];
  const lines = [
    ...new Set(rows.map((row) => row.join("  "))),
    inState("idle"),
    inState("noisy"),
    ["findings:", ...findings.map(({ alert }) => alert)],
  ];
  return lines.map((words) => [words].flat().join("  ")).join("\n");
}

describe.skipIf(!has.corpus)("public teams", { timeout: 120_000 }, () => {
  test("grafana-mcp, on OpenTelemetry's names", async () => {
    enterTeam("grafana-mcp");
    const { findings } = await init({}, askNobody);
    expect(findings).toEqual([]);
    edit("firedrill.yaml", confirmAll);
    expect(await table()).toMatchInlineSnapshot(`
      "healthy: pass
      server-down: pass  GrafanaMcpDown 6
      one-replica-failing: fail  GrafanaMcpHigh5xxRate 12
      fast-burn: fail
      slow-calls: pass  GrafanaMcpHighOperationLatencyP95 11
      dependency-timeout: fail  GrafanaMcpHighOperationLatencyP95 12  GrafanaMcpUpstreamGrafanaSlow 12
      expired-credentials: fail
      schema-violating-output: fail
      idle:  GrafanaMcpRestartingRepeatedly  GrafanaMcpHighOperationLatencyP99
      noisy:
      findings:"
    `);
  });

  test("mcp-bridge, whose alerts use a template function that Prometheus lacks", async () => {
    enterTeam("mcp-bridge");
    await init({}, askNobody);
    await expect(run({ scenarios: SCENARIOS })).rejects.toThrow(
      /prometheus-slo-alerts.yaml:85:\d+: .*"mul" is not defined/,
    );
    edit("prometheus-slo-alerts.yaml", (text) => text.replace(/^.*\(mul .*\n/gm, ""));
    edit("firedrill.yaml", (text) => confirmAll(text).replace("latency: 80ms", "latency: 30ms"));
    expect(await table()).toMatchInlineSnapshot(`
      "healthy: pass
      server-down: fail
      one-replica-failing: fail
      fast-burn: fail  MCPProtocolErrorsHigh 7
      slow-calls: fail  LatencyP95SLOViolation 6  LatencyP99Critical 6
      dependency-timeout: pass  LatencyP95SLOViolation 6  LatencyP99Critical 6  MCPProtocolErrorsHigh 7
      expired-credentials: pass  AuthenticationSLOViolation 7
      schema-violating-output: fail
      idle:  SLOErrorBudgetBurnRateTooHigh  SLOErrorBudgetBurnRateHigh  ServiceAvailabilitySLOViolation  ErrorBudgetNearlyExhausted  ErrorBudgetExhausted
      noisy:
      findings:"
    `);
  });

  test("mcp-kubernetes, a Helm chart that never pages", async () => {
    enterTeam("mcp-kubernetes");
    const unrendered = await firedrill(["run", "healthy", "--rules", "prometheusrule.yaml"], { cwd: process.cwd() });
    expect([unrendered.code, unrendered.stderr]).toEqual([
      2,
      expect.stringMatching(/prometheusrule.yaml:1:1: .*unrendered Helm/),
    ]);
    const values = {
      fullname: "mcp-kubernetes",
      Namespace: "mcp",
      runbookBaseUrl: "http://runbooks.example",
      team: "a",
    };
    edit("prometheusrule.yaml", (text) => renderChart(text, values));
    await init({}, askNobody);
    // Its `wc_auth` is the server's login to a cluster, which the name doesn't give away.
    edit("firedrill.yaml", (text) => confirmAll(text).replace(/(wc_auth_total:\n.*\n +count:) http/, "$1 dependency"));
    expect(await table()).toMatchInlineSnapshot(`
      "healthy: pass
      server-down: fail
      one-replica-failing: fail  MCPKubernetesHighErrorRate 17
      fast-burn: fail  MCPKubernetesK8sOperationFailures 27
      slow-calls: fail
      dependency-timeout: fail  MCPKubernetesK8sOperationFailures 22
      expired-credentials: fail
      schema-violating-output: fail
      idle:  MCPKubernetesWorkloadClusterAuthFailures  MCPKubernetesClusterOperationFailures
      noisy:
      findings:  MCPKubernetesClusterOperationFailures"
    `);
  });

  test("openspec, whose Alertmanager config doesn't load", async () => {
    enterTeam("openspec");
    const { findings } = await init({}, askNobody);
    expect(findings[0]).toMatchObject({ file: "alertmanager.yml", line: 103, message: 'unknown key "subject"' });
    edit("firedrill.yaml", (text) => confirmAll(text).replace("latency: 80ms", "latency: 30ms"));
    expect(await table()).toMatchInlineSnapshot(`
      "healthy: fail
      server-down: fail
      one-replica-failing: pass  TaskMCPHighErrorRateFastBurn 7  TaskMCPHighErrorRateMediumBurn 17  TaskMCPHighErrorRateSlowBurn 32
      fast-burn: pass  TaskMCPHighToolErrorRate 6
      slow-calls: fail  TaskMCPCriticalLatency 6  TaskMCPLatencyDegradation 11  TaskMCPToolLatencyDegradation 11
      dependency-timeout: pass  TaskMCPCriticalLatency 6  TaskMCPHighToolErrorRate 6  TaskMCPLatencyDegradation 11  TaskMCPToolLatencyDegradation 11
      expired-credentials: fail  TaskMCPHighAuthFailureRate 7
      schema-violating-output: fail
      idle:  TaskMCPRateLimitHits  TaskMCPZeroActivity  TaskMCPActiveExecutionsStuck
      noisy:  TaskMCPLowThroughput
      findings:"
    `);
  });
});

describe("a blind layer", { timeout: 60_000 }, () => {
  const reasonsFor = async (metric, expr, scenarios) => {
    enter({
      "firedrill.yaml": `rules: rules.yml\nmetrics: { ${metric} }`,
      "rules.yml": `groups: [{ name: g, rules: [{ alert: Errors, expr: '${expr}', labels: { severity: page } }] }]`,
    });
    const report = await run({ scenarios });
    return report.scenarios
      .filter(({ protocol }) => protocol === "2026-07-28")
      .map(({ status, expectations }) => [status, expectations.find(({ told }) => told).reason]);
  };

  test("a team that counts errors in the handler learns that expired credentials reach nobody, and why", async () => {
    const metric = "tool_errors_total: { count: handler, when: failed, is_error: failure }";
    expect(await reasonsFor(metric, "rate(tool_errors_total[5m]) > 0.1", ["fast-burn", "expired-credentials"])).toEqual(
      [
        ["pass", undefined],
        ["fail", expect.stringMatching(/401.*handler/)],
      ],
    );
  });

  test("a team that alerts on HTTP 5xx learns the same of isError results", async () => {
    const metric = "requests_total: { count: http, labels: { code: $http_status } }";
    expect(
      await reasonsFor(metric, 'rate(requests_total{code=~"5.."}[5m]) > 0.1', ["one-replica-failing", "fast-burn"]),
    ).toEqual([
      ["pass", undefined],
      ["fail", expect.stringMatching(/isError.*200/)],
    ]);
  });

  test("a rule on a sampled metric that nobody declared gives unknown", async () => {
    enter({
      "firedrill.yaml": "rules: rules.yml\nsample: metrics.txt\nmetrics: { requests_total: { count: http } }",
      "metrics.txt": "requests_total 1\nbreaker_open 0",
      "rules.yml":
        "groups: [{ name: g, rules: [{ alert: Open, expr: breaker_open > 0, labels: { severity: page } }] }]",
    });
    expect((await run({ scenarios: ["one-replica-failing"] })).status).toBe("unknown");
  });
});
