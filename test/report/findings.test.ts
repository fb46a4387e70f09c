import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { monitoringProblems } from "../../src/check/rules/problems.js";
import { describeProblems } from "../../src/report/findings.js";
import { loadConfig } from "../../src/setup/config/load.js";
import { folderWith } from "../support/cli.js";
import { corpus, has } from "../support/needs.js";

const FILES = {
  "metrics.txt": `# TYPE tool_calls_total counter
tool_calls_total{tool="a",status="success"} 5
tool_calls_total{tool="a",status="error"} 1
# TYPE tool_seconds histogram
tool_seconds_bucket{le="1"} 1
tool_seconds_bucket{le="10"} 1
tool_seconds_bucket{le="+Inf"} 1
tool_seconds_sum 1
tool_seconds_count 1
# TYPE http_requests_total counter
http_requests_total{code="200",route="/mcp",pod_ip="1"} 1
# TYPE retries_total counter
queue_depth{queue="a"} 0
debug_total 1
process_open_fds 9
`,
  "prometheus.yml": `global: { scrape_interval: 30s }
scrape_configs:
  - job_name: shop-mcp
    metric_relabel_configs:
      - { source_labels: [__name__], regex: "debug_.*", action: drop }
      - { source_labels: [code], regex: "4..", action: drop }
      - { regex: pod_ip, action: labeldrop }
    static_configs: [{ targets: ["b:80"] }]
rule_files: [rules.yml]`,
  "firedrill.yaml": `rules: rules.yml
prometheus: prometheus.yml
sample: metrics.txt
unrelated: [process_*]
metrics:
  tool_calls_total: { count: handler, labels: { tool: $tool, status: { ok: success, else: error } } }
  http_requests_total: { count: http, labels: { code: $http_status } }
  tool_seconds: { time: handler }`,
};

const rulesWith = (expr) => `groups:
  - name: g
    rules:
      - alert: A
        expr: '${expr}'
      - record: tool:p99
        expr: histogram_quantile(0.99, rate(tool_seconds_bucket[5m]))
      - record: tool:lost
        expr: tool_calls_total{state="x"}`;

function findingsIn(files, options) {
  const config = loadConfig({ config: join(folderWith({ ...FILES, ...files }), "firedrill.yaml"), ...options });
  return describeProblems(monitoringProblems(config), config);
}

test.each([
  [
    'sum(rate(hits_total{code="500"}[5m])) / sum(rate(hits_total[5m])) > 0.1',
    'path="/mcp",app="web"',
    [/^90% of this total .* not app="shop"/],
  ],
  // The scenarios make health checks, so a run shows what they do to the ratio.
  ['sum(rate(hits_total{code="500"}[5m])) / sum(rate(hits_total[5m])) > 0.1', 'path="/healthz",app="shop"', []],
  ['sum(rate(hits_total{code="500"}[5m])) / sum(rate(hits_total{app="shop"}[5m])) > 0.1', 'path="/mcp",app="web"', []],
  [
    'sum by (app) (rate(hits_total{code="500"}[5m])) / sum by (app) (rate(hits_total[5m])) > 0.1',
    'path="/mcp",app="web"',
    [],
  ],
])("the total of %s, with most requests at %s", (expr, others, expected) => {
  const findings = findingsIn({
    "rules.yml": rulesWith(expr),
    "metrics.txt": `hits_total{code="200",path="/mcp",app="shop"} 10\nhits_total{code="200",${others}} 90\n`,
    "firedrill.yaml":
      "rules: rules.yml\nsample: metrics.txt\nmetrics: { hits_total: { count: http, labels: { code: $http_status, path: /mcp, app: shop } } }",
  });
  expect(findings.map(({ message }) => message)).toEqual(expected.map((one) => expect.stringMatching(one)));
});

test.each([
  ['sum(tool_calls_total{status="error"}) / sum(tool_calls_total) > 0.1', 1],
  ["tool_seconds_sum / tool_seconds_count > 1", 1],
  ["histogram_quantile(0.9, sum by (le) (tool_seconds_bucket)) > 1", 1],
  ["rate(tool_seconds_sum[5m]) / rate(tool_seconds_count[5m]) > 1", 0],
  ["(tool_seconds_sum - tool_seconds_sum offset 5m) / (tool_seconds_count - tool_seconds_count offset 5m) > 1", 0],
  ["rate(tool_seconds_sum[5m]) / tool_seconds_count > 1", 0],
  ['tool_calls_total{status="error"} / 60 > 1', 0],
  ["queue_depth / process_open_fds > 1", 0],
  ["rate(tool_seconds_sum[5m]) / rate(tool_seconds_count[5m]) > 5 * (tool_seconds_sum / tool_seconds_count)", 0],
  ["count(tool_calls_total) / count(http_requests_total) < 0.5", 0],
])("%s is of all that a process ever counted: %i", (expr, count) => {
  const findings = findingsIn({ "rules.yml": rulesWith(expr) });
  expect(findings.filter(({ message }) => /since its process started/.test(message))).toHaveLength(count);
});

test("a job that prometheus.yml has is no slip for ours", () => {
  const other = "scrape_configs:\n  - { job_name: shop, static_configs: [{ targets: [a] }] }";
  const prometheus = FILES["prometheus.yml"].replace("scrape_configs:", other);
  expect(findingsIn({ "rules.yml": rulesWith('up{job="shop"} == 0'), "prometheus.yml": prometheus })).toEqual([]);
});

test.each([
  ["severity=warning", "severity=critical", true],
  ["severity=~warning|info", "severity=critical, team=shop", true],
  ["severity=critical", "severity=warning", false],
  ["severity=warning", "severity=info", false],
  ["severity=warning, alertname=Maintenance", "severity=critical", false],
])("an inhibition by %s of %s is the wrong way round: %s", (source, target, isReversed) => {
  const findings = findingsIn({
    "rules.yml": rulesWith("tool_calls_total"),
    "routes.yml": `route: { receiver: a }
receivers: [{ name: a, webhook_configs: [{ url: "http://127.0.0.1:9/" }] }]
inhibit_rules: [{ source_matchers: [${source}], target_matchers: [${target}] }]`,
    "firedrill.yaml": `alertmanager: routes.yml\n${FILES["firedrill.yaml"]}`,
  });
  expect(findings.some(({ message }) => /ticket hold back a page/.test(message))).toBe(isReversed);
});

describe("prometheus.yml", () => {
  const ALERTING = "alerting: { alertmanagers: [{ static_configs: [{ targets: [am] }] }] }";
  const NAMED = "prometheus: prometheus.yml";
  const messages = (prometheus, config) =>
    findingsIn({
      "rules.yml": rulesWith("tool_calls_total"),
      "routes.yml":
        "route: { receiver: a }\nreceivers: [{ name: a, webhook_configs: [{ url: 'http://127.0.0.1:9/' }] }]",
      "prometheus.yml": `${prometheus}\n${FILES["prometheus.yml"].replace(/rule_files.*/, "")}`,
      "firedrill.yaml": `alertmanager: routes.yml\n${FILES["firedrill.yaml"].replace("prometheus: prometheus.yml", config)}`,
    }).map(({ message, line }) => `${line}: ${message}`);

  test.each([
    ["loads the rules from another folder", `rule_files: [/etc/prometheus/*.yml]\n${ALERTING}`, NAMED, []],
    ["leaves the rules to another program", "", "prometheus: { file: prometheus.yml, rules: elsewhere }", []],
    ["has no rule files", "", NAMED, [/doesn't load rules.yml: there are no rule_files/]],
    [
      "doesn't load them",
      `rule_files: ["*.rules"]\n${ALERTING}`,
      NAMED,
      [/^1: .*load rules.yml: no entry of rule_files matches/],
    ],
    ["has no Alertmanager", "rule_files: [rules.yml]", NAMED, [/^1: .*has no Alertmanager/]],
    [
      "scrapes less often than the runs",
      `rule_files: [rules.yml]\n${ALERTING}`,
      `${NAMED}\nintervals: { scrape: 5s }`,
      [/^4: .*is 5s, but .* is 30s/],
    ],
  ])("that %s", (_, prometheus, config, expected) => {
    expect(messages(prometheus, config)).toEqual(expected.map((one) => expect.stringMatching(one)));
  });
});

test.each([
  ["tool_call_total", /has no metric tool_call_total/],
  ["tool_errors_total", /has no metric tool_errors_total/],
  ['breaker_open{job="shop-mcp"}', /has no metric breaker_open/],
  ["tool:p98", /no rule records tool:p98/],
  ['tool_calls_total{job="shop"}', /whose job is "shop-mcp"/],
  ['up{job="shop"} == 0', /whose job is "shop-mcp"/],
  ['tool_calls_total{outcome="error"}', /has no label "outcome"/],
  ['up{job="shop-mcp", namespace="shop"}', /the target has no label "namespace"/],
  ['queue_depth{name="a"}', /has no label "name"/],
  ['tool_calls_total{status="failed"}', /is "success" or "error"/],
  ['http_requests_total{code="5xx"}', /an HTTP status/],
  ['tool_seconds_bucket{le="1"}', /"1.0", "10.0" or "\+Inf"/],
  ["debug_total", /prometheus.yml:5 drops debug_total/],
  ['http_requests_total{code="401"}', /prometheus.yml:6 drops what code="401" selects/],
  ['http_requests_total{pod_ip="1"}', /prometheus.yml:7 drops what pod_ip/],
  ["histogram_quantile(0.9, sum by (le) (rate(tool_seconds_bucket[5m]))) > 10", /top bucket of tool_seconds is 10/],
  ["30000 <= max(tool:p99) * 1000", /never be >= 30000/],
  ["rate(tool_calls_total[30s])", /never holds two at the scrape interval of 30s/],
  ["increase(tool_calls_total[45s])", /only sometimes/],
  ["delta(tool:p99[1m])", /never holds two at the evaluation interval of 1m/],
])("%s is a finding", (expr, message) => {
  expect(findingsIn({ "rules.yml": rulesWith(expr) })).toMatchObject([
    { alert: "A", line: 5, message: expect.stringMatching(message) },
  ]);
});

test("a value that an untried failure may bring is not blamed on the rule", () => {
  const nextFor = (untried) =>
    findingsIn({
      "rules.yml": rulesWith('tool_calls_total{status="failed"}'),
      "firedrill.yaml": FILES["firedrill.yaml"].replace("count: handler,", `count: handler, untried: [${untried}],`),
    })[0].next;
  expect(nextFor("raised")).toMatch(/^Calibration has not tried a raised error\./);
  expect(nextFor("")).toMatch(/^Select a value/);
});

test.each([
  'rate(tool_calls_total{job=~"shop.*", instance="b:80", tool=~"other|tools", status!="success"}[1m])',
  'tool_calls_total{region!="eu", zone=""}',
  'http_requests_total{code=~"5..", route="/mcp"}',
  'http_requests_total{job="frontend", status="500"}',
  'queue_depth{queue="not yet used"}',
  'retries_total{reason="any"}',
  'tool_seconds_bucket{le=~"1(.0)?"}',
  "tool:p99 >= 10 or tool:p99 > 9.9 or sum(tool:p99) > 30",
  "histogram_quantile(0.9, rate(other_bucket[5s])) > 1000",
  'absent(up{job="node"}) or up{job="shop-mcp-db"} or kube_pod_info or process_open_fds{job="shop-mcp"} or ALERTS',
  "max_over_time(tool_calls_total[30s])",
])("%s is none", (expr) => expect(findingsIn({ "rules.yml": rulesWith(expr) })).toEqual([]));

test("a bound's spelling depends on the version", () => {
  expect(findingsIn({ "rules.yml": rulesWith('tool_seconds_bucket{le="1"}') }, { major: 2 })).toEqual([]);
});

test("a flaw in a recording rule is shown at its line, under the alert's name", () => {
  expect(findingsIn({ "rules.yml": rulesWith("tool:lost > 0") })).toMatchObject([{ alert: "A", line: 9, column: 32 }]);
});

test("one bad file hides nothing else", () => {
  const findings = findingsIn({
    "firedrill.yaml": FILES["firedrill.yaml"].replace(
      "rules: rules.yml",
      "rules: [bad.yml, rules.yml]\nalertmanager: am.yml",
    ),
    "bad.yml": "groups: [",
    "rules.yml": rulesWith("debug_total"),
    "am.yml": "route: { receiver: a }\nreceivers: [{ name: a }]",
  });
  expect(findings.map(({ message }) => message)).toEqual(
    [/invalid YAML/, /has no Alertmanager/, /drops debug_total/, /has no integration/].map((pattern) =>
      expect.stringMatching(pattern),
    ),
  );
});

describe.skipIf(!has.corpus)("public rules about other things", () => {
  test("give no finding, but for the one that selects our own metric in any job", () => {
    const findings = findingsIn({}, { rules: [corpus("rules")] }).filter(({ alert }) => alert);
    expect(findings.map(({ alert }) => alert)).toEqual(["GitlabHighHttpErrorRate"]);
  }, 30_000);
});
