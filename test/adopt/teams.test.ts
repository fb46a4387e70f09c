// Public teams' monitoring, set up as the guide says. Each expected row was worked out from the team's rules.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { askNobody } from "../../src/adopt/init/ask.js";
import { init } from "../../src/adopt/init/init.js";
import { run } from "../../src/run/run.js";
import { firedrill, folderWith, ROOT } from "../support/cli.js";
import { corpus, has } from "../support/needs.js";
import { renderChart } from "./helm.js";

const drill = (name) => join(ROOT, "test/adopt/drills", `${name}.yaml`);
const DRILLS = [join(ROOT, "test/adopt/drills")];

function enter(files) {
  process.chdir(folderWith(files));
  onTestFinished(() => process.chdir(ROOT));
}

function enterTeam(team) {
  const names = readdirSync(corpus("teams", team));
  enter(Object.fromEntries(names.map((name) => [name, readFileSync(corpus("teams", team, name))])));
}

const edit = (file, change) => writeFileSync(file, change(readFileSync(file, "utf8")));
const uncommentLabels = (text) => text.replace(/^( {6}| {2})# ((?!tool_calls_total)\w+: )/gm, "$1$2");

/** For each drill: its status, then each alert that the fault caused, with the minute in which it first fired. */
async function table() {
  const { scenarios, rules, findings } = await run({ scenarios: DRILLS });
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
  const lines = [...rows, inState("idle"), inState("noisy"), ["findings:", ...findings.map(({ alert }) => alert)]];
  return lines.map((words) => words.join("  ")).join("\n");
}

describe.skipIf(!has.corpus)("public teams", { timeout: 120_000 }, () => {
  test("grafana-mcp, on OpenTelemetry's names", async () => {
    enterTeam("grafana-mcp");
    const { findings } = await init({}, askNobody);
    expect(new Set(findings.map(({ message }) => /label "(\w+)"/.exec(message)[1]))).toEqual(new Set(["namespace"]));
    edit("firedrill.yaml", uncommentLabels);
    expect(await table()).toMatchInlineSnapshot(`
      "dependency-hangs: fail
      is-error-results: fail
      no-fault: pass
      server-errors: fail  GrafanaMcpHigh5xxRate 12
      server-stopped: pass  GrafanaMcpDown 6
      slow-tools: pass  GrafanaMcpHighOperationLatencyP95 11  GrafanaMcpHighOperationLatencyP99 11
      tokens-expired: fail
      idle:  GrafanaMcpUpstreamGrafanaSlow
      noisy:
      findings:"
    `);
  });

  test("mcp-bridge, whose alerts use a template function that Prometheus lacks", async () => {
    enterTeam("mcp-bridge");
    await init({}, askNobody);
    await expect(run({ scenarios: DRILLS })).rejects.toThrow(
      /prometheus-slo-alerts.yaml:85:\d+: .*"mul" is not defined/,
    );
    edit("prometheus-slo-alerts.yaml", (text) => text.replace(/^.*\(mul .*\n/gm, ""));
    edit("firedrill.yaml", (text) => uncommentLabels(text).replace("latency: 80ms", "latency: 30ms"));
    expect(await table()).toMatchInlineSnapshot(`
      "dependency-hangs: pass  LatencyP95SLOViolation 6  LatencyP99Critical 6  MCPProtocolErrorsHigh 7
      is-error-results: fail  MCPProtocolErrorsHigh 7
      no-fault: pass
      server-errors: fail
      server-stopped: fail
      slow-tools: pass  LatencyP95SLOViolation 6  LatencyP99Critical 6
      tokens-expired: pass  AuthenticationSLOViolation 7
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
    edit("firedrill.yaml", (text) => uncommentLabels(text).replace(/(wc_auth_total:\n +count:) http/, "$1 dependency"));
    expect(await table()).toMatchInlineSnapshot(`
      "dependency-hangs: fail  MCPKubernetesK8sOperationFailures 22
      is-error-results: fail  MCPKubernetesK8sOperationFailures 21
      no-fault: pass
      server-errors: fail  MCPKubernetesHighErrorRate 17
      server-stopped: fail
      slow-tools: fail
      tokens-expired: fail
      idle:  MCPKubernetesWorkloadClusterAuthFailures  MCPKubernetesClusterOperationFailures
      noisy:
      findings:  MCPKubernetesClusterOperationFailures"
    `);
  });

  test("openspec, whose Alertmanager config doesn't load", async () => {
    enterTeam("openspec");
    const { findings } = await init({}, askNobody);
    expect(findings[0]).toMatchObject({ file: "alertmanager.yml", line: 103, message: 'unknown key "subject"' });
    edit("firedrill.yaml", (text) => uncommentLabels(text).replace("latency: 80ms", "latency: 30ms"));
    expect(await table()).toMatchInlineSnapshot(`
      "dependency-hangs: pass  TaskMCPCriticalLatency 6  TaskMCPHighToolErrorRate 6  TaskMCPLatencyDegradation 11  TaskMCPToolLatencyDegradation 11
      is-error-results: pass  TaskMCPHighToolErrorRate 6
      no-fault: fail
      server-errors: pass  TaskMCPHighErrorRateFastBurn 7  TaskMCPHighErrorRateMediumBurn 17  TaskMCPHighErrorRateSlowBurn 32
      server-stopped: fail
      slow-tools: pass  TaskMCPCriticalLatency 6  TaskMCPLatencyDegradation 11  TaskMCPToolLatencyDegradation 11
      tokens-expired: fail  TaskMCPHighAuthFailureRate 7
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
    const report = await run({ scenarios: scenarios.map(drill) });
    return report.scenarios.map(({ status, expectations }) => [status, expectations.at(-1).reason]);
  };

  test("a team that counts errors in the handler learns that expired credentials reach nobody, and why", async () => {
    const metric = "tool_errors_total: { count: handler, when: failed }";
    expect(
      await reasonsFor(metric, "rate(tool_errors_total[5m]) > 0.1", ["is-error-results", "tokens-expired"]),
    ).toEqual([
      ["pass", undefined],
      ["fail", expect.stringMatching(/401.*handler/)],
    ]);
  });

  test("a team that alerts on HTTP 5xx learns the same of isError results", async () => {
    const metric = "requests_total: { count: http, labels: { code: $http_status } }";
    expect(
      await reasonsFor(metric, 'rate(requests_total{code=~"5.."}[5m]) > 0.1', ["server-errors", "is-error-results"]),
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
    expect((await run({ scenarios: [drill("server-errors")] })).status).toBe("unknown");
  });
});
