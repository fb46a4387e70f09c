import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { LIMITS } from "../../../src/base/limits.js";
import { run } from "../../../src/testing/run.js";
import { folderWith, ROOT } from "../../support/cli.js";
import { alert, errorsOf, twoServers } from "../../support/two-servers.js";

const measured = vi.hoisted(() => ({ series: 0 }));
vi.mock("../../../src/model/metrics/measure.js", async (load) => {
  const real = await load();
  const measure = (...args) => {
    const series = real.measure(...args);
    measured.series += series.length;
    return series;
  };
  return { ...real, measure };
});
// Recordings are not what this tests, so even a run with no cache gets the same ones.
vi.mock("../../../src/testing/recorder.js", async (load) => {
  const [{ recordShared }, { openCache }] = await Promise.all([load(), import("../../../src/base/cache.js")]);
  const cache = openCache();
  // A copy has no origin, so nothing that is made of it is kept.
  return {
    recordShared: async (setup, isKept) => recordShared(setup, cache).then((one) => (isKept ? one : { ...one })),
  };
});

function folderRuns(folder, options) {
  const config = join(folder, "firedrill.yaml");
  let last = "";
  const edit = (name, from, to) => {
    const text = readFileSync(join(folder, name), "utf8");
    expect(text).toContain(from);
    writeFileSync(join(folder, name), text.replace(from, to));
  };
  /** Gives the series that were made with the cache, as a share of those made without it. */
  async function expectSame(change) {
    if (change) edit(...change);
    const both = [];
    for (const cache of [true, false]) {
      measured.series = 0;
      const report = await run({ config, cache, ...options }).catch((error) => error.message);
      both.push({ text: JSON.stringify(report, null, 1), series: measured.series });
    }
    expect(both[0].text, String(change)).toBe(both[1].text);
    expect(both[0].text, `${change} changes nothing`).not.toBe(last);
    last = both[0].text;
    return both[0].series / both[1].series;
  }
  return expectSame;
}

const RULES = `groups:
  - name: records
    rules:
      - record: failing
        expr: sum by (server) (rate(calls_total{result="bad"}[5m]))
  - name: alerts
    rules:
      - alert: Failing
        expr: failing > 0.5
        for: 1m
        labels: { severity: page }
        annotations: { summary: "{{ $value }}" }
      - alert: Still
        expr: ALERTS{alertname="Failing", alertstate="firing"}
        labels: { severity: page }
      - alert: Busy
        expr: sum(rate(took_seconds_sum[5m])) > 100
        labels: { severity: page }
`;
/** It passes the limit of evaluations, and the message says by how much. */
const TOO_LONG =
  "  - { name: long, interval: 1s, rules: [{ alert: Long, expr: up == 0, for: 30d }] }\n  - name: alerts";
const LONG_READER = `      - { record: calling, expr: 'sum(rate(calls_total[10m]))' }
      - { record: usual, expr: 'sum_over_time(calling[6h])' }
`;
/** It writes the series of an earlier rule, and so fails. */
const RIVAL = "      - { record: failing, expr: 'sum by (server) (calls_total)' }\n";

test("after an edit to anything that decides an alert or a panel, the report is that of a run with no cache", async () => {
  const folder = folderWith({
    "firedrill.yaml": `rules: [rules.yml]
prometheus: prometheus.yml
dashboard: dashboard.json
scenarios: [errors.yaml]
metrics:
  calls_total: { count: handler, is_error: failure, labels: { server: $server, result: { ok: good, else: bad } } }
  took_seconds: { time: handler }
`,
    "prometheus.yml": `global: { scrape_interval: 30s, evaluation_interval: 30s, external_labels: { region: north } }
rule_files: [rules.yml]
alerting: { alertmanagers: [{ static_configs: [{ targets: ["am:9093"] }] }] }
scrape_configs:
  - job_name: mcp
    static_configs: [{ targets: ["mcp:9464"] }]
    metric_relabel_configs: [{ source_labels: [server], target_label: server, replacement: first }]
`,
    "dashboard.json": JSON.stringify({ panels: [{ title: "Failures", targets: [{ expr: "failing" }] }] }),
    "rules.yml": RULES,
    "errors.yaml":
      "protocols: [2026-07-28]\nagents: [{}]\nfaults: [{ fault: tool-error }]\nexpect: [{ page: service, panel: Failures }]\n",
  });
  const expectSame = folderRuns(folder);
  expect(await expectSame()).toBeGreaterThanOrEqual(1);
  expect(await expectSame(["rules.yml", "{{ $value }}", "{{ $value }} a second"])).toBe(0);
  for (const change of [
    ["rules.yml", "for: 1m", "for: 30s"],
    ["rules.yml", "> 0.5", "> 1"],
    ["rules.yml", "[5m]", "[4m]"],
    ["rules.yml", "for: 30s", "for: 30s\n        keep_firing_for: 2m"],
    ["rules.yml", "{ severity: page }", "{ severity: page, team: a }"],
    ["rules.yml", "name: records", "name: records\n    interval: 2m"],
    ["rules.yml", "name: alerts", "name: alerts\n    query_offset: 1m"],
    ["rules.yml", "      - alert: Failing", "      - { alert: First, expr: failing > 1.5 }\n      - alert: Failing"],
    ["rules.yml", "  - name: alerts", `${RIVAL}  - name: alerts`],
    ["rules.yml", RIVAL, ""],
    ["dashboard.json", '"failing"', '"2 * failing"'],
    ["prometheus.yml", "north", "south"],
    ["prometheus.yml", "first", "second"],
    ["prometheus.yml", "scrape_interval: 30s", "scrape_interval: 20s"],
    ["prometheus.yml", "evaluation_interval: 30s", "evaluation_interval: 20s"],
    ["errors.yaml", "tool-error", "tool-error, share: 90%"],
    ["rules.yml", "{{ $value }}", "about {{ query `failing` | first | value }}"],
    // Of this alert, only the template reads these series.
    ["rules.yml", "about ", "after {{ query `sum(took_seconds_sum)` | first | value }} s, about "],
    ["rules.yml", "query `failing`", "print `sum(rate(took_seconds` `_sum[5m]))` | query"],
    ["rules.yml", "`_sum[5m]))`", "`_sum[4m]))`"],
    // From here on, the run's `calling` goes on from the healthy run's.
    ["rules.yml", "      - alert: Failing", `${LONG_READER}      - alert: Failing`],
    ["rules.yml", "about {{", "{{ query `usual` | first | value }} or {{"],
    ["rules.yml", "[6h]", "[7h]"],
    ["rules.yml", "calls_total[10m]", "calls_total[12m]"],
    ["firedrill.yaml", "is_error: failure", "is_error: success"],
    ["rules.yml", "  - name: alerts", TOO_LONG],
  ])
    await expectSame(change);
});

test("so it is on the reference, beside a second server, where a route's edit makes no series at all", async () => {
  const folder = folderWith();
  cpSync(join(ROOT, "monitoring"), folder, { recursive: true });
  const expectSame = folderRuns(folder, { scenarios: ["effect-never-happened", "dependency-timeout"] });
  await expectSame();
  expect(await expectSame(["alertmanager.yml", "group_wait: 30s", "group_wait: 20s"])).toBe(0);
  await expectSame(["rules/budget.yml", "0.005 * clamp_min", "0.05 * clamp_min"]);
});

test("so it is with several servers, whichever of them is edited", async () => {
  const both = alert("Errors", errorsOf("", 'zone!="c"'), { job: "billing" });
  const edit = ({ servers }) => Object.assign(servers.orders, { target: { zone: "b" } });
  const expectSame = folderRuns(folderWith(twoServers({ rules: [both], edit })), { server: "billing" });
  await expectSame();
  for (const change of [
    ["firedrill.yaml", "rate: 2/s", "rate: 1/s"],
    ["firedrill.yaml", "rate: 12/m", "rate: 6/m"],
    ["firedrill.yaml", "zone: b", "zone: c"],
    ["rules.yml", "> 0.2", "> 0.7"],
  ])
    await expectSame(change);
  expect(await expectSame(["alertmanager.yml", "receiver: chat\n", "receiver: chat\n  group_wait: 5s\n"])).toBe(0);
});

test("rules that were each kept alone are refused together if they read too many series", async () => {
  const limit = LIMITS.series;
  onTestFinished(() => Object.assign(LIMITS, { series: limit }));
  Object.assign(LIMITS, { series: 30 });
  const buckets = Array.from({ length: 19 }, (_, i) => i + 1);
  const rule = (name) => `      - { alert: ${name}, expr: "sum(rate(${name}_seconds_bucket[5m])) > 0.01" }\n`;
  const folder = folderWith({
    "firedrill.yaml": `rules: [rules.yml]
replicas: 1
scenarios: [quiet.yaml]
metrics:
  one_seconds: { time: handler, buckets: [${buckets}] }
  two_seconds: { time: handler, buckets: [${buckets}] }
`,
    "rules.yml": `groups:\n  - name: alerts\n    rules:\n${rule("one")}`,
    "quiet.yaml": "protocols: [2026-07-28]\nagents: [{}]\nexpect: [quiet]\n",
  });
  const expectSame = folderRuns(folder);
  await expectSame();
  await expectSame(["rules.yml", rule("one"), rule("two")]);
  await expectSame(["rules.yml", rule("two"), rule("one") + rule("two")]);
  await expect(run({ config: join(folder, "firedrill.yaml") })).rejects.toThrow("limit of 30 series");
});
