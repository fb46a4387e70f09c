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
  "ops/prometheus.yml": "scrape_configs: [{ job_name: node }, { job_name: shop }]",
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
  const { config, text, findings } = await initIn(TEAM);
  expect(config).toEqual({
    format: 1,
    rules: ["ops/my alerts.yml"],
    alertmanager: "ops/am.yaml",
    prometheus: { file: "ops/prometheus.yml", job: "shop" },
    traffic: { rate: "2/s", latency: "250ms" },
    page: { labels: { severity: ["P1"] }, within: "15m", receiver: "night" },
    ticket: { labels: { severity: ["P3"] }, within: "1h", receiver: "chat" },
    sample: "metrics.txt",
    unrelated: ["process_*"],
    metrics: {
      shop_tool_calls_total: {
        count: "handler",
        zero: true,
        labels: {
          tool_name: "$tool",
          result: { ok: "success", timeout: "timeout", dependency_timeout: "timeout", else: "failure" },
          region: "eu",
        },
      },
      shop_tool_seconds: { time: "handler" },
      http_requests_total: { count: "http", labels: { method: "$verb", path: "/mcp", code: "$http_status" } },
    },
  });
  expect(text).toMatch(/count: handler +# GUESS/);
  expect(findings).toMatchObject([{ file: "ops/my alerts.yml", line: 5, alert: "Dead" }]);
});

test("without a sample, it takes names from the rules and never a label", async () => {
  const { config, text } = await initIn({ "a.yml": RULES }, {});
  expect(config.metrics).toEqual({ shop_tool_calls_total: { count: "handler", labels: null } });
  expect(text).toMatch(/these metrics are assumed/);
});

test.each([
  ['mcp_requests_total{server="a",outcome="ok"} 1', ["reference"], []],
  ['mcp_requests_total{server="a",outcome="success"} 1', undefined, ["mcp_requests_total"]],
  ['mcp_server_operation_duration_seconds_bucket{mcp_method_name="ping",le="1"} 1', ["otel"], []],
])("%s is of the profiles %j", async (sample, profiles, declared) => {
  const { config } = await initIn({ "a.yml": RULES, "metrics.txt": sample });
  expect([config.profiles, Object.keys(config.metrics ?? {})]).toEqual([profiles, declared]);
});

test("rules with no metric of a server don't get the reference metrics", async () => {
  const { config } = await initIn(
    { "a.yml": "groups: [{ name: g, rules: [{ alert: A, expr: node_load1 > 9 }] }]" },
    {},
  );
  expect(config).toMatchObject({ rules: ["a.yml"], metrics: null });
});

test("files that don't load are findings, and the rest is still set up", async () => {
  const { findings, config } = await initIn({
    ...TEAM,
    "ops/am.yaml": "route: { receiver: gone }\nreceivers: []",
    "ops/prometheus.yml": "scrape_configs: [",
    "chart/templates/rules.yaml": `${RULES}{{ .Values.more }}`,
  });
  expect(findings.map(({ file }) => file)).toEqual([
    "chart/templates/rules.yaml",
    "ops/am.yaml",
    "ops/prometheus.yml",
    "ops/my alerts.yml",
  ]);
  expect([config.alertmanager, config.target]).toEqual([undefined, { job: "shop" }]);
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
  function typing(...answers) {
    const [input, output] = [new PassThrough(), new PassThrough()];
    const quiet = vi.spyOn(process.stderr, "write").mockReturnValue(true);
    onTestFinished(() => quiet.mockRestore());
    output.on("data", () =>
      setImmediate(() => (answers.length > 0 ? input.write(`${answers.shift()}\n`) : input.end())),
    );
    return askOn(createInterface({ input, output }));
  }

  test("answers replace the guesses, and a wrong one is asked again", async () => {
    const ask = typing("30s", "", "fast", "90/m", "", "", "htp", "http", "", "none", "");
    const { config, text } = await initIn({ "a.yml": RULES, "metrics.txt": SAMPLE }, undefined, ask);
    expect(config).toMatchObject({ intervals: { scrape: "30s" }, traffic: { rate: "90/m" } });
    expect(config.metrics.shop_tool_calls_total).toMatchObject({ count: "http" });
    expect(config.metrics.shop_tool_calls_total.labels.result).toEqual({ ok: "success", else: "failure" });
    expect(text).toMatch(/ {4}count: http\n/);
  });

  test("leaving halfway writes nothing", async () => {
    await expect(initIn(TEAM, undefined, typing("shop"))).rejects.toThrow(/nothing was written/);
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

  test("puts the CI job where GitHub reads it, with options that `run` has", async () => {
    const root = folderWith({ ".git/HEAD": "", "my service/a.yml": RULES });
    await firedrill(["init"], { cwd: join(root, "my service") });
    const workflow = parse(readFileSync(join(root, ".github/workflows/firedrill-my-service.yml"), "utf8"));
    const step = workflow.jobs.firedrill.steps.at(-1);
    expect(step["working-directory"]).toBe("my service");
    const { stdout: help } = await firedrill(["run", "--help"]);
    for (const option of step.run.split(" run ")[1].match(/--\w+/g)) expect(help).toContain(`${option} `);
  });
});
