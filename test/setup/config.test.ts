import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { selectorScope } from "../../src/model/metrics/scope.js";
import { parse } from "../../src/prometheus/promql/parse.js";
import { loadConfig, referenceConfig } from "../../src/setup/config/load.js";
import { folderWith, ROOT } from "../support/cli.js";

function loadIn(files, options) {
  process.chdir(folderWith(files));
  onTestFinished(() => process.chdir(ROOT));
  return loadConfig(options);
}
const load = (text, files = {}) => loadIn({ "firedrill.yaml": text, ...files }, { rules: ["mine.yml"] });

describe("whose rules and routes", () => {
  const ours = referenceConfig();
  const chain = (files, options) => {
    const { rules, alertmanager, usesReferenceRules } = loadIn(files, options);
    return [rules, alertmanager, usesReferenceRules];
  };

  test.each([
    ["nothing", {}, {}, [ours.rules, ours.alertmanager, true]],
    ["--rules", {}, { rules: ["a.yml"] }, [["a.yml"], undefined, false]],
    ["--alertmanager", {}, { alertmanager: "am.yml" }, [ours.rules, "am.yml", true]],
    ["a file that names neither", { "firedrill.yaml": "format: 1" }, {}, [ours.rules, ours.alertmanager, true]],
    ["a file with rules", { "firedrill.yml": "rules: a.yml" }, {}, [["a.yml"], undefined, false]],
    [
      "a file with routes, and --rules",
      { "firedrill.yaml": "alertmanager: am.yml" },
      { rules: ["a"] },
      [["a"], "am.yml", false],
    ],
    ["our file, and --rules", {}, { config: ours.file, rules: ["a"] }, [["a"], undefined, false]],
    [
      "--config",
      { "a b/c.yaml": "rules: [r/*.yml]" },
      { config: "a b/c.yaml" },
      [[join("a b", "r/*.yml")], undefined, false],
    ],
  ])("%s", (_, files, options, expected) => expect(chain(files, options)).toEqual(expected));

  test("a list of rules that is all commented out doesn't bring in ours", () => {
    expect(() => loadIn({ "firedrill.yaml": "rules:\n  # - a.yml" })).toThrow(/firedrill.yaml:1:1: rules/);
  });
});

test("defaults, and what replaces them", () => {
  expect(load("format: 1")).toMatchObject({
    major: 3,
    intervals: { scrape: 60_000, evaluation: 60_000, probe: 60_000 },
    traffic: { rate: 2 },
    page: { labels: { severity: ["page", "critical"] }, within: 900_000, receiverNamed: false },
    ticket: { receiver: { service: "service-ticket", workflow: "workflow-ticket" } },
  });
  expect(
    load("\ufefftraffic: { rate: 30/m }\r\npage: { labels: { priority: 1 }, receiver: pager }\r\nformat: '1'"),
  ).toMatchObject({
    traffic: { rate: 0.5, latency: 80 },
    page: {
      labels: { priority: ["1"] },
      within: 900_000,
      receiver: { service: "pager", workflow: "pager" },
      receiverNamed: true,
    },
  });
});

test.each([
  ["rule: a", /:1:1: unknown key "rule"\n.*"rules"/],
  ["format: 2", /upgrade/],
  ["- a", /:1:1: this file/],
  ["traffic: { rate: 2 }", /such as 2\/s/],
  ["intervals: { scrape: 30 }", /with its unit/],
  ["intervals: { scrape: 1h }", /from 1s to 30m/],
  ["profiles: [otle]", /Did you mean "otel"/],
  ["metrics:\n  a: { count: handlr }", /:2:8: .*\n.*"handler"/],
  ["metrics:\n  a: { count: http, time: http }", /both count and time/],
  ["metrics:\n  a: { labels: {} }", /needs one of count/],
  ["metrics:\n  a: { count: http, when: faild }", /Did you mean "failed"/],
  ["metrics:\n  a: { count: http, labels: { t: $tools } }", /:2:31: .*Did you mean "\$tool"/],
  ["metrics:\n  a: { count: http, labels: { s: { ok: y } } }", /needs an "else"/],
  ["metrics:\n  a: { count: http, labels: { s: { time_out: y, else: n } } }", /Did you mean "timeout"/],
  ["metrics:\n  a: { time: http, buckets: [2, 1] }", /rising order/],
  ["metrics:\n  a_bucket: { time: http }", /without its _bucket/],
])("refuses %j", (text, message) => expect(() => load(text)).toThrow(message));

describe("with a sample", () => {
  const SAMPLE = `# TYPE calls_total counter
calls_total{status="success",region="eu",op="get"} 5
calls_total{status="failure",region="eu",op="list"} 1
# TYPE http_server_request_duration_seconds histogram
http_server_request_duration_seconds_bucket{http_response_status_code="200",le="2"} 1
http_server_request_duration_seconds_bucket{http_response_status_code="200",le="+Inf"} 1
# TYPE unborn_total counter
queue_depth 0
process_open_fds 9
`;
  const sampled = (text) => load(`sample: m.txt\ntarget: { job: shop }\n${text}`, { "m.txt": SAMPLE });
  const calls = (labels) => `metrics: { calls_total: { count: handler, labels: { ${labels} } } }`;
  const TRUE = "status: { ok: success, else: failure }, op: get";

  test.each([
    ["metrics: { call_total: { count: handler } }", /has no metric call_total\n.*"calls_total"/],
    ["metrics: { calls_total: { time: handler } }", /has it as counter \(m.txt:1\)/],
    [calls(`${TRUE}, tool: $tool`), /no label "tool"/],
    [calls("op: get"), /has the label "status"/],
    [calls("op: get, status: { ok: success, else: error }"), /"success" or "failure", and never "error"/],
    [calls("op: get, status: $http_status"), /never a value of \$http_status/],
    [calls(`${TRUE}, region: us`), /never "us"/],
    ["metrics: { http_server_request_duration_seconds: { time: http, buckets: [2, 30] } }", /has the buckets 2 /],
  ])("refuses %s", (text, message) => expect(() => sampled(text)).toThrow(message));

  test("a shipped family is left out if the sample's has other outcomes", () => {
    const familiesWith = (outcome) =>
      load("sample: m.txt", { "m.txt": `mcp_requests_total{outcome="${outcome}"} 1` }).metrics.families;
    expect([familiesWith("ok").length, familiesWith("success").length]).toEqual([1, 0]);
  });

  test("a profile keeps only the sample's families, labels and buckets", () => {
    expect(sampled("profiles: otel").metrics.families).toEqual([
      expect.objectContaining({ labels: { http_response_status_code: "$http_status" }, buckets: ["2"] }),
    ]);
  });

  test.each([
    ['calls_total{job="shop", region="eu"}', "modelled"],
    ['calls_total{status="never"}', "modelled"],
    ['missing_total{job="shop"}', "modelled"],
    ['up{job=~"sh.*"}', "modelled"],
    ['calls_total{op="list"}', "unmodelled"],
    ['unborn_total{kind="a"}', "unmodelled"],
    ["queue_depth", "unmodelled"],
    ["http_server_request_duration_seconds_bucket", "unmodelled"],
    ['{job="shop"}', "unmodelled"],
    ['process_open_fds{job="shop"}', "unmodelled"],
    ['calls_total{job="other"}', "foreign"],
    ['up{job="node"}', "foreign"],
    ['up{instance="db:9100"}', "foreign"],
    ["kube_pod_info", "foreign"],
  ])("%s is %s", (selector, scope) => {
    const config = sampled(
      `unrelated: [process_*]\n${calls(TRUE).replace("{ calls", "{ unborn_total: { count: http }, calls")}`,
    );
    expect(selectorScope(config, parse(selector, 3).matchers)).toBe(scope);
  });
});

describe("with prometheus.yml", () => {
  const files = {
    "p.yml": `
global: { scrape_interval: 15s, evaluation_interval: 20s, external_labels: { cluster: eu } }
scrape_configs:
  - { job_name: node, metric_relabel_configs: [{ action: drop }] }
  - job_name: shop
    scrape_interval: 45s
    static_configs: [{ targets: ["a:80", "b:80"], labels: { team: x } }]`,
  };

  test("the target's job gives the interval, the labels and the relabelling", () => {
    expect(load("prometheus: p.yml\ntarget: { job: shop }\nintervals: { evaluation: 1m }", files)).toMatchObject({
      intervals: { scrape: 45_000, evaluation: 60_000 },
      externalLabels: { cluster: "eu" },
      metrics: { target: { job: "shop", team: "x" }, instances: ["a:80", "b:80"], relabelling: [] },
    });
  });

  test.each([
    ["prometheus: p.yml", /several jobs\n.*node, shop/],
    ["prometheus: p.yml\ntarget: { job: shpo }", /:2:11: .*no job "shpo"\n.*"shop"/],
    ["prometheus: firedrill.yaml", /not a Prometheus config/],
  ])("refuses %j", (text, message) => expect(() => load(text, files)).toThrow(message));
});
