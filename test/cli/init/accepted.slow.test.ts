// `run` accepts whatever `init` wrote, in repositories made up of sound, broken and look-alike files.
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { prepareRuns } from "../../../src/check/run/prepare.js";
import { init } from "../../../src/cli/init/init.js";
import { runScenarios } from "../../../src/testing/run-scenarios.js";
import { folderWith, ROOT } from "../../support/cli.js";

const oneOf = fc.constantFrom;
const some = (item, maxLength = 3) => fc.array(item, { minLength: 1, maxLength });
const quoted = JSON.stringify;

const job = oneOf("notes-mcp", "otel-collector", "node", "a b: #c", "123", "true", "é/ü", "$tool");
const metric = oneOf(
  ...["up", "tool_calls_total", "mcp_requests_total", "mcp_tool_errors_total", "http_requests_total", "app_healthy"],
  ...["tool_seconds_bucket", "tool_count_bucket", "db_query_duration_ms_count", "http_response_bytes_bucket"],
  ...["mcp_server_operation_duration_seconds_count", "traefik_entrypoint_requests_total", "auth_failures_total"],
  ...["probe_success", "kube_deployment_status_replicas_available", "kube_pod_status_ready", "tool_calls_in_flight"],
);
const label = oneOf(..."status code tool job namespace deployment pod instance error_type guess le __x of".split(" "));
const value = fc.oneof(job, oneOf("error", "success", "", "500", "5..", "a|b", "$nope", "1.10", "null", "mcp.*"));
const matcher = fc
  .tuple(label, oneOf("=", "!=", "=~", "!~"), value)
  .map(([name, op, text]) => name + op + quoted(text));
const alert = fc.record({
  alert: oneOf("Down", "Errors", "Slow"),
  expr: fc
    .tuple(metric, fc.array(matcher, { maxLength: 3 }))
    .map(([name, all]) => `sum by (tool) (${name}{${all}}) > 1`),
  labels: fc.record({ severity: oneOf("critical", "warning", "P1", "very bad", "1", "a,", "{{ $value }}") }),
});
const groups = some(alert).map((rules) => [{ name: "g", rules }]);
const resource = (kind, spec) => ({ apiVersion: "v1", kind, metadata: { name: "notes-mcp" }, spec });

const soundRules = fc.oneof(
  groups.map((groups) => ({ groups })),
  groups.map((groups) => resource("PrometheusRule", { groups })),
);

const scrapeJob = fc.tuple(
  job,
  oneOf(
    { static_configs: [{ targets: ["a:8889", "b:1"] }] },
    { kubernetes_sd_configs: [{ role: "pod" }] },
    { scrape_interval: "1d" },
    { scrape_interval: "5s", scrape_timeout: "1m" },
    { relabel_configs: [{ action: "nope" }] },
  ),
);
const prometheus = fc.record({
  scrape_configs: fc.array(
    scrapeJob.map(([job_name, rest]) => ({ job_name, ...rest })),
    { maxLength: 3 },
  ),
  rule_files: oneOf([], ["*.yml"], ["gone.yml"], ["/etc/prometheus/*.yml"]),
});
const alertmanager = fc
  .tuple(job, job, oneOf("http://127.0.0.1:9/", "<URL>"))
  .map(([receiver, name, url]) => ({ route: { receiver }, receivers: [{ name, webhook_configs: [{ url }] }] }));

const otherFile = fc.oneof(
  fc
    .oneof(
      soundRules,
      prometheus,
      alertmanager,
      job.map((name) => ({ route: { receiver: name }, receivers: [{ name }] })),
      groups.map((groups) => resource("HelmRelease", { values: { rules: { groups } } })),
      groups.map((groups) => ({ serverFiles: { "alerts.yml": { groups } } })),
      groups.map((groups) => ({ groups: [...groups, ...groups] })),
      oneOf(5, 0, -1, "x", 1e-9).map((periodSeconds) =>
        resource("Deployment", {
          template: { spec: { containers: [{ livenessProbe: { httpGet: {}, periodSeconds } }] } },
        }),
      ),
      oneOf(
        { rule_files: ["a.yml"], tests: [{ input_series: [], alert_rule_test: [] }] },
        { groups: [{ name: "g", rules: [{ alert: "Bad", expr: "sum(" }] }] },
        { tools: [{ name: "a", inputSchema: 3 }] },
      ),
    )
    .map((document) => stringify(document)),
  soundRules.map((rules) => `${stringify(rules)}{{ .Values.more }}`),
  fc.tuple(fc.oneof(soundRules, prometheus, alertmanager), fc.nat(200)).map(([one, at]) => quoted(one).slice(0, -at)),
);
const path = oneOf(..."a.yml prod/b.yaml dev/c.rules [x].yml *.yml -d.yml é#:'.yml {e}/f.yml g/h/i.yml".split(" "));

const series = fc
  .tuple(
    metric,
    fc.dictionary(
      label.filter((name) => !/^(le|__x)$/.test(name)),
      value,
      { maxKeys: 2 },
    ),
  )
  .filter(([name]) => !name.endsWith("_bucket"))
  .map(([name, labels]) => `${name}{${Object.entries(labels).map(([key, text]) => `${key}=${quoted(text)}`)}} 1`);

const repository = fc.record({
  rules: soundRules.map((rules) => stringify(rules)),
  others: fc.dictionary(path, otherFile, { maxKeys: 6 }),
  sample: fc.option(fc.uniqueArray(series, { minLength: 1, maxLength: 6, selector: (line) => line.split("{")[0] })),
  /** For each question in turn: which choice to take, or null to leave it a guess. */
  picks: some(fc.option(fc.nat(9), { freq: 2 }), 8),
});

async function setUp({ rules, others, sample, picks }) {
  process.chdir(folderWith({ ...others, "my rules.yml": rules, ...(sample && { "metrics.txt": sample.join("\n") }) }));
  onTestFinished(() => process.chdir(ROOT));
  let turn = 0;
  const ask = async ({ guess, choices = [guess] }) => {
    const pick = picks[turn++ % picks.length];
    return pick === null ? { value: guess, isGuess: true } : { value: choices[pick % choices.length], isGuess: false };
  };
  await init(sample ? { sample: "metrics.txt" } : {}, ask);
}

const seed = 1;

test("`run` reads what `init` wrote, whatever the answers", { timeout: 300_000 }, async () => {
  const property = fc.asyncProperty(repository, async (files) => {
    await setUp(files);
    expect((await prepareRuns({ scenarios: ["server-down", "slow-calls"] })).runs).not.toEqual([]);
  });
  await fc.assert(property, { seed, numRuns: 100, endOnFailure: true });
});

test("with no question answered, it gives a verdict, and no outage passes", { timeout: 300_000 }, async () => {
  const property = fc.asyncProperty(repository, async (files) => {
    await setUp({ ...files, picks: [null] });
    expect((await runScenarios({ scenarios: ["server-down"] })).status).toMatch(/^(fail|unknown)$/);
  });
  await fc.assert(property, { seed, numRuns: 4, endOnFailure: true });
});
