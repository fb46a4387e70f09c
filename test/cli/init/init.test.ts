import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline/promises";
import { PassThrough } from "node:stream";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { askNobody, askOn } from "../../../src/cli/init/ask.js";
import { init } from "../../../src/cli/init/init.js";
import { workflowFile } from "../../../src/cli/init/workflow.js";
import { firedrill, folderWith, ROOT } from "../../support/cli.js";

const SAMPLE = `# TYPE shop_tool_calls_total counter
shop_tool_calls_total{tool_name="a",result="success",region="eu"} 5
shop_tool_calls_total{tool_name="a",result="timeout",region="eu"} 0
shop_tool_calls_total{tool_name="a",result="failure",region="eu"} 0
# TYPE shop_tool_seconds histogram
shop_tool_seconds_bucket{le="1"} 4
shop_tool_seconds_bucket{le="+Inf"} 4
shop_tool_seconds_sum 1
shop_tool_seconds_count 4
# TYPE http_requests_total counter
http_requests_total{method="GET",path="/health",code="200"} 90
http_requests_total{method="POST",path="/mcp",code="200"} 9
shop_queue_depth 0
process_open_fds 9
`;

const RULES = `groups:
  - name: shop
    rules:
      - { alert: Errors, expr: 'rate(shop_tool_calls_total{job="shop", result="failure"}[5m]) > 1', labels: { severity: P1 } }
      - { alert: Dead, expr: 'rate(shop_tool_calls_total{status="error"}[5m]) > 1', labels: { severity: P3 } }
`;

const TEAM = {
  "ops/my alerts.yml": RULES,
  "ops/alerts_test.yml": "rule_files: [a]\ntests: [{ input_series: [] }]",
  "ops/prometheus.yml": `rule_files: [my alerts.yml]
alerting: { alertmanagers: [{ static_configs: [{ targets: ["127.0.0.1:9"] }] }] }
scrape_configs: [{ job_name: node }, { job_name: shop, static_configs: [{ targets: ["shop:1"] }] }]`,
  "ops/am.yaml": `route: { receiver: chat, routes: [{ matchers: [severity=P1], receiver: night }] }
receivers:
  - { name: chat, webhook_configs: [{ url: "http://127.0.0.1:9/" }] }
  - { name: night, pagerduty_configs: [{ routing_key: k }] }`,
  "node_modules/x/rules.yml": RULES,
  "metrics.txt": SAMPLE,
};

async function initIn(files, options = { sample: "metrics.txt" }, ask = askNobody) {
  process.chdir(folderWith(files));
  onTestFinished(() => process.chdir(ROOT));
  const result = await init(options, ask);
  const text = readFileSync("firedrill.yaml", "utf8");
  return { ...result, text, config: parse(text) };
}

test("finds a team's files, infers what it can, and marks its guesses", async () => {
  const { config, guesses, findings } = await initIn(TEAM);
  expect(config).toEqual({
    format: 1,
    rules: ["ops/my alerts.yml"],
    alertmanager: "ops/am.yaml",
    prometheus: { file: "ops/prometheus.yml", job: "shop", guess: true },
    pipeline: "scraped",
    traffic: { rate: "2/s", latency: "250ms", guess: true },
    page: { labels: { severity: ["P1"] }, within: "15m", receiver: "night" },
    ticket: { labels: { severity: ["P3"] }, within: "1h", receiver: "chat" },
    sample: "metrics.txt",
    unrelated: ["process_*"],
    metrics: {
      shop_tool_calls_total: {
        guess: true,
        count: "handler",
        is_error: "failure",
        zero: true,
        labels: {
          tool_name: "$tool",
          result: { ok: "success", timeout: "timeout", dependency_timeout: "timeout", else: "failure" },
          region: "eu",
        },
      },
      shop_tool_seconds: { guess: true, time: "handler" },
      http_requests_total: {
        guess: true,
        count: "http",
        labels: { method: "$verb", path: "/mcp", code: "$http_status" },
      },
    },
  });
  expect(guesses).toBe(5);
  expect(findings).toMatchObject([{ file: "ops/my alerts.yml", line: 5, alert: "Dead" }]);
});

const rulesOf = (...exprs) =>
  JSON.stringify({ groups: [{ name: "g", rules: exprs.map((expr, i) => ({ alert: `A${i}`, expr })) }] });

const BY_OUTCOME = { ok: "success", else: "error" };

test.each([
  ['tool_calls_total{status="error"}', { status: BY_OUTCOME }],
  ['tool_calls_total{status!="success"}', { status: BY_OUTCOME }],
  ['tool_calls_total{error_type!=""}', { error_type: { ok: "", else: "error" } }],
  ['sum by (tool) (tool_calls_total{status=~"error|failed"})', { tool: "$tool", status: expect.anything() }],
  ['http_requests_total{code=~"5..", path!="/health"}', { code: "$http_status" }],
])("with no sample, the labels of %s are a guess, and not absent", async (expr, labels) => {
  const { config } = await initIn({ "a.json": rulesOf(`${expr} > 1`) }, {});
  expect(Object.values(config.metrics)).toEqual([expect.objectContaining({ guess: true, labels })]);
});

test.each([
  ["has no series", "# TYPE tool_calls_total counter", { status: { ok: "success", else: "failed" } }],
  ["has only successes", 'tool_calls_total{status="ok"} 1', { status: { ok: "ok", else: "failed" } }],
  ["lacks the label", "tool_calls_total 1", undefined],
])("the rules fill in only what a sample leaves open, when it %s", async (_, sample, labels) => {
  const { config } = await initIn({ "a.json": rulesOf('tool_calls_total{status="failed"}'), "metrics.txt": sample });
  expect(config.metrics.tool_calls_total.labels).toEqual(labels);
});

test.each([
  ["a discovered target", "kubernetes_sd_configs: [{ role: pod }]", { namespace: "shop", guess: true }],
  ["no static target", "static_configs: [{ targets: [a:1] }]", undefined],
])("a label that only the rules mention is guessed for %s", async (_, targets, target) => {
  const prometheus = `scrape_configs: [{ job_name: shop, ${targets} }]`;
  const { config } = await initIn({ "a.json": rulesOf('up{namespace="shop"} == 0'), "p.yml": prometheus }, {});
  expect(config.target).toEqual(target);
});

test.each([
  ["otel-collector", "a:1", "collector"],
  ["metrics", "agent:8889", "collector"],
  ["batch", "pushgateway:9091", "collector"],
  ["notes-mcp", "notes:9464", "scraped"],
])("the lone job %s, of %s, is a guess that its metrics are %s", async (job, address, pipeline) => {
  const prometheus = `scrape_configs: [{ job_name: ${job}, static_configs: [{ targets: ["${address}"] }] }]`;
  const { config } = await initIn({ "a.yml": RULES, "p.yml": prometheus }, {});
  expect(config).toMatchObject({ prometheus: { job, guess: true }, pipeline });
});

test.each([
  ['kube_deployment_status_replicas_available{deployment="notes-mcp"}', { kubernetes: { deployment: "notes-mcp" } }],
  ['kube_pod_status_ready{namespace="a", pod=~"mcp-.*"}', { kubernetes: { namespace: "a", deployment: "mcp" } }],
  ['probe_success{job="web", instance="https://a/mcp"}', { blackbox: { job: "web", instance: "https://a/mcp" } }],
  ['kube_deployment_status_replicas_available{deployment="postgres"}', undefined],
  ['probe_success{instance="https://blog"}', undefined],
])("the platform of %s is %j", async (expr, platform) => {
  const { config } = await initIn({ "a.json": rulesOf(`${expr} == 0`) }, {});
  expect(config.platform).toEqual(platform && { ...platform, guess: true });
});

test.each([{}, { sample: "metrics.txt" }])("a count of failed health checks is declared, given %j", async (options) => {
  const files = { "a.json": rulesOf("health_failures_total > 1"), "metrics.txt": "health_failures_total 0" };
  expect((await initIn(files, options)).config.metrics).toEqual({
    health_failures_total: { count: "check", when: { ready: false }, exporter: "server", guess: true },
  });
});

test("a prometheus.yml with no job is still in the chain", async () => {
  const { config } = await initIn({ "a.yml": RULES, "p.yml": "rule_files: [a.yml]" }, {});
  expect(config).toMatchObject({ prometheus: { file: "p.yml" }, target: { job: "shop", guess: true } });
});

test("the server's Deployment gives its name and its health checks", async () => {
  const deployment = (name) => `kind: Deployment
metadata: { name: ${name}, namespace: apps }
spec: { template: { spec: { containers: [{ livenessProbe: { httpGet: { port: 1 } }, readinessProbe: { httpGet: { port: 1 }, periodSeconds: 5 } }] } } }
`;
  const rules = rulesOf("kube_deployment_status_replicas_available == 0");
  const { config } = await initIn({ "a.json": rules, "k.yml": ["db", "notes-mcp"].map(deployment).join("---\n") }, {});
  expect(config).toMatchObject({
    background: "18/m",
    platform: { kubernetes: { namespace: "apps", deployment: "notes-mcp" } },
  });
});

test.each([
  ['mcp_requests_total{server="a",outcome="ok"} 1', [{ name: "reference", guess: true }], []],
  ['mcp_requests_total{server="a",outcome="success"} 1', undefined, ["mcp_requests_total"]],
  [
    'mcp_server_operation_duration_seconds_bucket{mcp_method_name="ping",le="1"} 1',
    [{ name: "otel", guess: true }],
    [],
  ],
])("%s is of the profiles %j", async (sample, profiles, declared) => {
  const { config } = await initIn({ "a.yml": RULES, "metrics.txt": sample });
  expect([config.profiles, Object.keys(config.metrics ?? {})]).toEqual([profiles, declared]);
});

test("rules with no metric of a server don't get the reference metrics", async () => {
  const { config } = await initIn(
    { "a.yml": "groups: [{ name: g, rules: [{ alert: A, expr: node_load1 > 9 }] }]" },
    {},
  );
  expect([config.rules, config.metrics]).toEqual([["a.yml"], {}]);
});

test("files that don't load are findings, and the rest is still set up", async () => {
  const { findings, config } = await initIn({
    ...TEAM,
    "ops/am.yaml": "route: { receiver: gone }\nreceivers: []",
    "ops/prometheus.yml": "scrape_configs: [",
    "chart/templates/rules.yaml": `${RULES}{{ .Values.more }}`,
  });
  expect(findings.map(({ file }) => file)).toEqual([
    "ops/am.yaml",
    "chart/templates/rules.yaml",
    "ops/prometheus.yml",
    "ops/my alerts.yml",
  ]);
  expect([config.alertmanager, config.target]).toEqual([undefined, { job: "shop", guess: true }]);
});

test("text from a scrape stays text in the file", async () => {
  const value = 'a": b } # \\n rules: [x]';
  const { config } = await initIn({
    "a.yml": RULES,
    "metrics.txt": `tool_calls_total{x="${value.replace('"', '\\"')}"} 1`,
  });
  expect([config.rules, config.metrics.tool_calls_total.labels.x]).toEqual([["a.yml"], value.replace("\\n", "\n")]);
});

describe("in a terminal", () => {
  /** Types the answers to the questions that hold these words, in turn, and Enter to the others. Null hangs up. */
  function typing(answers = {}, asked = []) {
    const [input, output] = [new PassThrough(), new PassThrough()];
    const shown = vi.spyOn(process.stderr, "write").mockImplementation((text) => {
      if (text.startsWith("\n")) asked.push(text);
      return true;
    });
    onTestFinished(() => shown.mockRestore());
    output.on("data", () => {
      const answer = Object.entries(answers).find(([words]) => asked.at(-1).includes(words))?.[1];
      const typed = Array.isArray(answer) ? answer.shift() : answer;
      setImmediate(() => (typed === null ? input.end() : input.write(`${typed ?? ""}\n`)));
    });
    return askOn(createInterface({ input, output }));
  }

  test("answers replace the guesses, and a wrong one is asked again", async () => {
    const ask = typing({
      "How often": "30s",
      "How many": ["fast", "90/m"],
      layer: ["htp", "http"],
      '"timeout"': "none",
    });
    const { config } = await initIn({ "a.yml": RULES, "metrics.txt": SAMPLE }, undefined, ask);
    expect(config).toMatchObject({ intervals: { scrape: "30s" }, traffic: { rate: "90/m" } });
    expect(config.metrics.shop_tool_calls_total).toMatchObject({ count: "http" });
    expect(config.metrics.shop_tool_calls_total.labels.result).toEqual({ ok: "success", else: "failure" });
  });

  const marksOf = ({ prometheus, traffic, metrics }) =>
    Object.entries({ prometheus, traffic, calls: metrics.shop_tool_calls_total })
      .filter(([, mapping]) => mapping.guess)
      .map(([name]) => name);

  test.each([
    [{}, []],
    [{ "Which job": "?" }, ["prometheus"]],
    [{ collector: "?" }, ["prometheus"]],
    [{ "How many": "?" }, ["traffic"]],
    [{ "returns isError": "?" }, ["calls"]],
    [{ "At which layer": "?" }, ["calls"]],
    [{ '"failure"': "?" }, ["calls"]],
  ])("with %j, the marks left are %j", async (answers, marks) => {
    expect(marksOf((await initIn(TEAM, undefined, typing(answers))).config)).toEqual(marks);
  });

  test.each([
    ["Y", "failure"],
    ["", "success"],
  ])("isError is asked about once, and %j makes it a %s", async (typed, is_error) => {
    const asked = [];
    const files = { "a.json": rulesOf("tool_errors_total > 1", "tool_failures_total > 1") };
    const { config } = await initIn(files, {}, typing({ "returns isError": typed }, asked));
    expect(Object.values(config.metrics)).toEqual(Array(2).fill({ count: "handler", when: "failed", is_error }));
    expect(asked.filter((text) => text.includes("returns isError"))).toHaveLength(1);
  });

  test.each([
    ["", { guess: true, labels: { status: BY_OUTCOME } }],
    ["yes", { labels: { status: BY_OUTCOME } }],
    ["no", {}],
  ])("a label that only the rules mention takes a typed answer: %j", async (typed, expected) => {
    const files = { "a.json": rulesOf('tool_calls_total{status="error"} > 1') };
    const { guess, labels } = (await initIn(files, {}, typing({ "Only the": typed }))).config.metrics.tool_calls_total;
    expect({ guess, labels }).toEqual(expected);
  });

  test("a gateway that only borrows OpenTelemetry's names gets a declaration of its own", async () => {
    const name = "mcp_server_operation_duration_seconds";
    const files = {
      "a.json": rulesOf(`${name}_count{error_type!=""} > 1`),
      "metrics.txt": `# TYPE ${name} histogram\n${name}_bucket{mcp_method_name="tools/call",le="+Inf"} 1`,
    };
    const { config } = await initIn(files, undefined, typing({ OpenTelemetry: "no" }));
    expect([config.profiles, config.metrics[name].time]).toEqual([undefined, "handler"]);
  });

  test.each([
    ["rule file", { "ops/more.yml": RULES.replace("> 1", ">") }],
    ["Alertmanager config", { "ops/am.yaml": "route: { receiver: gone }\nreceivers: []" }],
    ["prometheus.yml", { "ops/prometheus.yml": "scrape_configs: [" }],
  ])("a broken %s is listed as left out, whatever the answers", async (_, broken) => {
    const { config } = await initIn({ ...TEAM, ...broken }, undefined, typing());
    expect([config.rules, config.left_out]).toEqual([["ops/my alerts.yml"], Object.keys(broken)]);
  });

  test("leaving halfway writes nothing", async () => {
    await expect(initIn(TEAM, undefined, typing({ "How many": null }))).rejects.toThrow(/nothing was written/);
    expect(existsSync("firedrill.yaml") || existsSync(".github")).toBe(false);
  });
});

describe("the command", () => {
  async function serving(status, body) {
    const server = createServer((_, response) => response.writeHead(status).end(body)).listen(0, "127.0.0.1");
    onTestFinished(() => server.close());
    await once(server, "listening");
    return `http://127.0.0.1:${server.address().port}/metrics`;
  }

  test("saves a scrape from a URL, and overwrites nothing", async () => {
    const cwd = folderWith({ ...TEAM, "firedrill.sample.txt": "mine" });
    const read = (file) => readFileSync(join(cwd, file), "utf8");
    const first = await firedrill(["init", "--json", "--sample", await serving(200, SAMPLE)], { cwd });
    expect(first.json.written).toEqual(["firedrill.sample-2.txt", "firedrill.yaml", ".github/workflows/firedrill.yml"]);
    expect([read("firedrill.sample.txt"), read("firedrill.sample-2.txt")]).toEqual(["mine", SAMPLE]);

    const before = read("firedrill.yaml");
    const second = await firedrill(["init"], { cwd });
    expect([second.code, read("firedrill.yaml")]).toEqual([0, before]);
    expect(second.stdout).toMatch(/my alerts.yml:5:\d+: Dead: [\s\S]*Kept firedrill.yaml/);
  });

  test.each([
    [401, "", /answered HTTP 401/],
    [200, "<html>", /metrics:1: this can't be read as a scrape/],
  ])("refuses an answer of %d %j, and keeps the URL's query to itself", async (status, body, message) => {
    const cwd = folderWith(TEAM);
    const { code, stderr } = await firedrill(["init", "--sample", `${await serving(status, body)}?key=hush`], { cwd });
    expect([code, stderr.includes("hush"), existsSync(join(cwd, "firedrill.yaml"))]).toEqual([2, false, false]);
    expect(stderr).toMatch(message);
  });

  test.each([
    [{}, ["npm ci", "a"], "npx --no"],
    [{ "package-lock.json": "" }, ["npm ci", undefined], "npx --no"],
    [{ "yarn.lock": "", "a/pnpm-lock.yaml": "" }, [expect.stringMatching(/pnpm install --frozen/), "a"], "pnpm exec"],
  ])("with %j, the CI job runs the copy that the project installed", (locks, install, exec) => {
    process.chdir(join(folderWith({ ".git/HEAD": "", "a/rules.yml": "", ...locks }), "a"));
    onTestFinished(() => process.chdir(ROOT));
    const steps = parse(workflowFile().text).jobs.firedrill.steps.filter(({ run }) => run);
    expect(steps.map((step) => [step.run.split(" mcp-firedrill ")[0], step["working-directory"]])).toEqual([
      install,
      [exec, "a"],
    ]);
  });

  test("puts the CI job where GitHub reads it, with options that `run` has", async () => {
    const root = folderWith({ ".git/HEAD": "", "my service/a.yml": RULES });
    await firedrill(["init"], { cwd: join(root, "my service") });
    const workflow = parse(readFileSync(join(root, ".github/workflows/firedrill-my-service.yml"), "utf8"));
    const { steps } = workflow.jobs.firedrill;
    const step = steps.findLast(({ run }) => run);
    const [restore, save] = steps.filter(({ uses }) => uses?.startsWith("actions/cache/"));
    expect(restore.with).toMatchObject(save.with);
    expect(workflow.on.push.branches).toContain("main");
    expect(save).toMatchObject({ if: "always()", with: { path: "~/.cache/mcp-firedrill" } });
    expect(save.with.key.startsWith(restore.with["restore-keys"])).toBe(true);
    expect(step["working-directory"]).toBe("my service");
    const { stdout: help } = await firedrill(["run", "--help"]);
    for (const option of step.run.split(" run ")[1].match(/--\w+/g)) expect(help).toContain(`${option} `);
  });
});
