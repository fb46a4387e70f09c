// One small file of each kind that users give us, and what loading it yields, as plain data.
import { dirname, join } from "node:path";
import { InputError } from "../../src/base/problem.js";
import { readSource } from "../../src/base/read.js";
import { readDashboard } from "../../src/check/panels/dashboard.js";
import { parseBaseline } from "../../src/check/result/baseline-file.js";
import { readCatalog } from "../../src/mcp/catalog/catalog-file.js";
import { errorAt, parseData } from "../../src/mcp/catalog/json-file.js";
import { readManifest } from "../../src/mcp/catalog/manifest-file.js";
import { evidenceIn } from "../../src/mcp/convergence/evidence.js";
import { readClientProfile } from "../../src/mcp/probe/client-profile-file.js";
import { readMonitorConfig } from "../../src/production/monitor/monitor-config.js";
import { loadRouting } from "../../src/prometheus/routing/load.js";
import { allRoutes } from "../../src/prometheus/routing/tree.js";
import { loadRules } from "../../src/prometheus/rules/load.js";
import { runTestFiles } from "../../src/prometheus/unit-test/run-file.js";
import { loadConfig, parseConfig } from "../../src/setup/config/load.js";
import { readSamples } from "../../src/setup/config/sample.js";
import { loadScenarios } from "../../src/setup/scenario/library.js";
import { planRuns } from "../../src/setup/scenario/runs.js";
import { loadDefinition } from "../../src/setup/scenario/server.js";

const rulesOf = (patterns) =>
  loadRules(patterns, 3).groups.map(({ name, interval, limit, rules }) => ({
    name,
    interval,
    limit,
    rules: rules.map(({ node }) => node.value),
  }));

const RULES = `groups:
  - name: word
    interval: 1m30s
    limit: 5
    rules:
      - { alert: Down, expr: up == 0, labels: { severity: page } }
      - { alert: Gone, expr: absent(up), labels: { severity: page } }
`;

/** Files that lie beside the one under test. */
export const NEIGHBOURS = { "rules/word.yml": RULES, "jobs/other.yml": "scrape_configs: [{ job_name: other }]" };

/** In each text, `word` is free text that reaches the result, and `1m30s` is a duration. */
export const KINDS = {
  scenario: {
    text: `about: word
agents: [{ listen: false, retries: 2 }, { listen: false, retries: 2 }]
faults:
  - { fault: tool-error, at: 1m30s, structured: true, times: 3 }
changes: [{ at: 1h30m, approve: true }]
expect: [quiet]
`,
    load: (file) => planRuns(loadScenarios([file]), parseConfig(undefined), 1),
  },
  config: {
    text: `format: 1
rules: [rules/*.yml]
prometheus: { version: 2 }
target: { job: word, release: "1.10" }
page: { within: 1m30s, receiver: chat }
ticket: { within: 1m30s, receiver: chat }
`,
    load(file) {
      const config = loadConfig({ config: file });
      return { ...config, rules: rulesOf(config.rules) };
    },
  },
  fake: {
    text: `name: word
replicas: 2
latency: 1m30s
tools:
  - { name: a, echoes: true, class: optional }
  - { name: b, echoes: true, class: optional }
`,
    load: (file) => loadDefinition(file, {}),
  },
  manifest: {
    text: `format: 1
environment: word
server: { version: "1.10" }
lint: { boundedStrings: true, deploymentWindow: 1m30s }
synthetic: { tool: search }
tools:
  - { name: search, class: optional }
  - { name: fetch, class: optional }
`,
    load: readManifest,
  },
  catalog: {
    text: `tools:
  - { name: word, inputSchema: { type: object } }
  - { name: fetch, inputSchema: { type: object } }
`,
    load: readCatalog,
  },
  "catalog in JSON": {
    text: '{\n  "tools": [{ "name": "word", "inputSchema": { "type": "object" } }]\n}\n',
    load: readCatalog,
  },
  evidence: {
    text: `{
  "protocolVersion": "2025-11-25", "listChanged": false, "observedAt": "2027-01-01T10:05:00Z",
  "maxAgeMs": 5, "pages": [{ "cursor": null, "nextCursor": "word" }]
}
`,
    load(file) {
      const located = parseData(readSource(file));
      const evidence = evidenceIn(located.value);
      if ("path" in evidence) throw errorAt(located, evidence);
      return evidence;
    },
  },
  baseline: {
    text: `format: 1
gaps:
  one: { reason: word, expires: 2027-06-30 }
  two: { reason: word, expires: 2027-06-30 }
detection:
  three: { page: 1m30s }
`,
    load: (file) => parseBaseline(readSource(file)).value,
  },
  "monitor config": {
    text: `vantage: word
environment: "007"
maxLabelSets: 500
sideChecks: false
servers:
  a: { url: "http://127.0.0.1:1/a", interval: 1m30s }
  b: { url: "http://127.0.0.1:1/b", interval: 1m30s }
`,
    load: readMonitorConfig,
  },
  "client profile": { text: "name: word\nmaxNameLength: 64\nbooleanSchemas: false\n", load: readClientProfile },
  "rule file": { text: RULES, load: (file) => rulesOf([file]) },
  "promtool test": {
    text: `rule_files: [rules/*.yml]
tests:
  - name: word
    interval: 1m30s
    input_series: [{ series: up, values: 0 0 1 }]
    alert_rule_test:
      - { eval_time: 2m, alertname: Down, exp_alerts: [{ exp_labels: { severity: page } }] }
      - { eval_time: 2m, alertname: Gone, exp_alerts: [{ exp_labels: { severity: page } }] }
`,
    load(file) {
      const [{ errors, failures, cases }] = runTestFiles([file], 3);
      if (errors.length > 0) throw new InputError(errors);
      return { cases, failed: failures.map(({ test, message }) => [test, message]) };
    },
  },
  "alertmanager.yml": {
    text: `route:
  receiver: word
  routes:
    - { matchers: ['team="a"', severity=~page|critical], receiver: chat, group_wait: 1m30s, continue: true }
    - { matchers: [team=b], receiver: chat, group_wait: 1m30s, mute_time_intervals: [night] }
receivers: [{ name: word }, { name: chat }]
time_intervals:
  - name: night
    time_intervals: [{ weekdays: ["monday:friday"], times: [{ start_time: "02:00", end_time: "06:00" }] }]
`,
    load: (file) => allRoutes(loadRouting(file).root).map(({ parent: _, routes: __, ...route }) => route),
  },
  "prometheus.yml": {
    text: `global: { scrape_interval: 1m30s, evaluation_interval: 1m30s, external_labels: { site: word } }
scrape_config_files: [jobs/*.yml]
scrape_configs:
  - job_name: mcp
    honor_labels: true
    metric_relabel_configs: [{ action: labeldrop, regex: pod }]
`,
    load: (file) => parseConfig({ file: join(dirname(file), "c.yaml"), text: `prometheus: ${JSON.stringify(file)}` }),
  },
  sample: {
    text: '# TYPE calls_total counter\ncalls_total{tool="word"} 3\n',
    load: (file) => [...readSamples([file]).values()],
  },
  dashboard: {
    text: '{\n  "panels": [{ "title": "word", "targets": [{ "expr": "up" }, { "expr": "1", "hide": true }] }]\n}\n',
    load: (file) => readDashboard(parseData(readSource(file))),
  },
};
