// Small teams, each with one thing wrong. The recordings are made once, for all of them.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { afterAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { restore, sharedRecorder, shuffledMutants, writeMutant } from "../../../bench/broken.js";
import { advise } from "../../../dist/src/check/fix/advise.js";
import { guardRuns } from "../../../dist/src/check/fix/guards.js";
import { Trials } from "../../../dist/src/check/fix/trials.js";
import { writeChanges } from "../../../dist/src/check/fix/write.js";
import { prepareRuns } from "../../../dist/src/check/run/prepare.js";
import { recordedRun } from "../../../dist/src/check/run/recorded-run.js";
import { TimingSearch } from "../../../dist/src/check/run/timing-search.js";
import { recordAll } from "../../../dist/src/record/record-all.js";
import { accountOf } from "../../../dist/src/report/failures.js";
import { adviceNotes, adviceOf } from "../../../dist/src/report/fix/words.js";
import { runScenarios } from "../../../dist/src/testing/run-scenarios.js";
import { folderWith } from "../../support/cli.js";
import { has, tool } from "../../support/needs.js";

const { record, close } = sharedRecorder();
afterAll(close);

const FILES = {
  "firedrill.yaml": `rules: [rules.yml]
alertmanager: alertmanager.yml
prometheus: prometheus.yml
traffic: { rate: 30/m }
protocols: [2026-07-28]
features: { discovery: true }
page: { receiver: oncall }
ticket: { receiver: chat }
metrics:
  requests_total: { count: http, labels: { code: $http_status, method: $verb } }
scenarios: [healthy, some-tokens-expired, server-removed]
`,
  "rules.yml": `# Ours.
groups:
  - name: shop
    rules:
      - alert: ShopDown
        expr: up{job="shop"} == 0 or absent(up{job="shop"})
        for: 7m
        labels: { severity: critical, team: shop }
        annotations: { summary: Down }

      - alert: ShopRefusing # the pager's
        expr: |
          sum(rate(requests_total{method="POST", code=~"401|5.."}[5m]))
            # of all
            / clamp_min(sum(rate(requests_total{method="POST"}[5m])), 0.2) > 0.1
        for: 5m
        labels: { severity: critical, team: shop }
        annotations: { summary: Refusing }

      - alert: ShopSomeRefused
        expr: sum(rate(requests_total{code="401"}[5m])) > 0.05
        for: 1m
        labels: { severity: info, team: shop }
        annotations: { summary: Some }
`,
  "alertmanager.yml": `route:
  receiver: chat
  group_by: [alertname]
  routes:
    - matchers: [team="db"]
      receiver: oncall
    - matchers: [severity="critical"] # wakes someone
      receiver: oncall
inhibit_rules:
  - source_matchers: [severity="critical"]
    target_matchers: [severity="info"]
receivers:
  - name: oncall
    slack_configs:
      - api_url: http://127.0.0.1:9/hush
        text: '{{ template "slack.default.text" . }} {{ .CommonLabels.team }}'
  - { name: chat, webhook_configs: [{ url: "http://127.0.0.1:9/hush" }] }
`,
  "prometheus.yml": `rule_files:
  - rules.yml
alerting: { alertmanagers: [{ static_configs: [{ targets: ["127.0.0.1:9"] }] }] }
scrape_configs: [{ job_name: shop, static_configs: [{ targets: ["127.0.0.1:9"] }] }]
`,
};

async function fix(changed = {}, folder = folderWith({ ...FILES, ...changed })) {
  const config = join(folder, "firedrill.yaml");
  const prepared = await prepareRuns({ config });
  const advised = await advise(prepared, { guards: guardRuns(prepared.config, prepared.runs, 1), record });
  const read = (name) => readFileSync(join(folder, name), "utf8");
  const run = () => runScenarios({ config }, { record });
  return {
    ...adviceOf(advised),
    notes: adviceNotes(advised),
    write: () => writeChanges(advised.changes),
    read,
    run,
    folder,
  };
}

function broken(file, right, wrong) {
  const text = FILES[file].replace(right, wrong);
  expect(text).not.toBe(FILES[file]);
  return { [file]: text };
}

test("a team with no gap gets no change", async () => {
  expect(await fix()).toMatchObject({ changes: [], open: [] });
});

describe("a counter that is read without rate", () => {
  const withRule = (expr) => ({ "rules.yml": FILES["rules.yml"].replace(/expr: \|[^>]*> 0.1/, `expr: ${expr}`) });

  test("tells nobody through a ratio, as a fault hardly moves an old total", async () => {
    const { run, write } = await fix(withRule('sum(requests_total{code="401"}) / sum(requests_total) > 0.001'));
    const failed = async () =>
      (await run()).scenarios.filter(({ status }) => status !== "pass").map(({ name }) => name);
    expect(await failed()).toEqual(["some-tokens-expired"]);
    write();
    expect(await failed()).toEqual([]);
  });

  test.each([
    [100, "pass", undefined],
    [100_000, "fail", 3600],
  ])(
    "as a guard of over %i requests gives a %s, as it must hold on a young process too",
    async (least, ...expected) => {
      const guarded = broken("rules.yml", "0.2) > 0.1", `0.2) > 0.1 and sum(requests_total) > ${least}`);
      const { run, changes, open } = await fix(guarded);
      const result = (await run()).scenarios.find(({ name }) => name === "some-tokens-expired");
      expect([result.status, result.uptime]).toEqual(expected);
      expect(changes.length + open.length > 0).toBe(result.status === "fail");
      expect(accountOf(result).join().includes("when: 1h after the server started")).toBe(result.status === "fail");
    },
  );

  test("has the same values in a trial as in a run, however far back other rules read", async () => {
    const totals = async (more) => {
      const rules = `groups: [{ name: g, rules: [{ alert: A, expr: sum(requests_total), annotations: { a: "{{ $value }}" } }${more}] }]`;
      const config = join(folderWith({ ...FILES, "rules.yml": rules }), "firedrill.yaml");
      const { runs, monitoring } = await prepareRuns({ config, scenarios: ["healthy"] });
      const [recorded] = await Readable.from(recordAll(runs, record)).map(recordedRun).take(1).toArray();
      const { judgement } = await new TimingSearch(monitoring).judge(recorded);
      return [judgement, await new Trials(monitoring).judge(monitoring, recorded)].map(
        (one) => one.record.timeline.alerts.find(({ name }) => name === "A").annotations.a,
      );
    };
    const all = [...(await totals("")), ...(await totals(", { alert: B, expr: 'rate(requests_total[3d]) < 0' }"))];
    expect(Number(all[0])).toBeGreaterThan(0);
    expect(all).toEqual(Array(4).fill(all[0]));
  });
});

describe("one edit puts the file back as it should be", () => {
  test.each([
    ["a threshold", "rules.yml", "0.2) > 0.1", "0.2) > 0.5"],
    ["a window", "rules.yml", /\[5m\](?=\)\)(\n|,))/g, "[1h]"],
    ["a misspelt metric", "rules.yml", "sum(rate(requests_total", "sum(rate(request_total"],
    ["a job's name cut short", "rules.yml", /job="shop"/g, 'job="sh"'],
    ["a regex that is compared as text", "rules.yml", 'code=~"401|5.."', 'code="401|5.."'],
    ["no absent", "rules.yml", ' or absent(up{job="shop"})', ""],
    ["a severity", "rules.yml", "7m\n        labels: { severity: critical", "7m\n        labels: { severity: crit"],
    ["a receiver", "alertmanager.yml", "someone\n      receiver: oncall", "someone\n      receiver: chat"],
    ["a template", "alertmanager.yml", "slack.default.text", "slack.defualt.text"],
    ["a field of a template", "alertmanager.yml", ".CommonLabels", ".Labels"],
  ])("%s", async (_, file, right, wrong) => {
    const { changes, open, write, read } = await fix(broken(file, right, wrong));
    expect([changes.length, open]).toEqual([1, []]);
    expect(JSON.stringify(changes)).not.toContain("hush");
    write();
    expect(read(file)).toBe(FILES[file]);
  });
});

describe("one edit gives a pass, in the time that it claims", () => {
  test.each([
    ["a long `for`", "rules.yml", "for: 5m", "for: 20m", /change `for: 20m` to `for: \dm`/],
    ["a short `for`", "rules.yml", "for: 7m", "for: 0s", /change `for: 0s`/],
    ["two slips in a rule", "rules.yml", /> 0.1(\s+)for: 5m/, "> 0.5$1for: 20m", /to `> 0.1`, with `for: \dm`/],
    ["a slow group", "rules.yml", "    rules:", "    interval: 15m\n    rules:", /group shop, change `interval: 15m`/],
    ["a selector", "rules.yml", "401|5..", "5..", /change `code=~"5\.\."` to `code=~"401/],
    ["a swapped inhibition", "alertmanager.yml", /source_(.*\n.*)target_/, "target_$1source_", /^Swap/],
    ["no route", "alertmanager.yml", /.*wakes someone\n.*\n/, "", /^Add a route .*severity="critical"/],
    [
      "a route that takes too much",
      "alertmanager.yml",
      /team="db".*\n.*oncall/,
      'team="shop"]\n      receiver: chat',
      /^Add /,
    ],
    ["no labels", "rules.yml", /(?<=for: 5m)\n.*/, "", /^Add `severity: critical` to ShopRefusing/],
    ["a file that isn't loaded", "prometheus.yml", "- rules.yml", "- other.yml", /load rules\.yml/],
    ["no rule", "rules.yml", /\n +- alert: ShopRefusing.*?Refusing \}\n/s, "", /^Add the alert ShopRequestsFailing$/],
  ])("%s", async (what, file, right, wrong, summary) => {
    const changed = broken(file, right, wrong);
    if (what === "a short `for`")
      changed["firedrill.yaml"] = FILES["firedrill.yaml"].replace("healthy", "healthy, replica-away-briefly");
    const { changes, open, write, run, folder } = await fix(changed);
    expect([changes.map((change) => change.summary), open]).toEqual([[expect.stringMatching(summary)], []]);
    write();
    const { status, scenarios } = await run();
    expect(status).toBe("pass");
    for (const { scenario, after } of changes[0].told)
      expect(scenarios.find(({ name }) => name === scenario).expectations.find(({ told }) => told).after).toBe(after);
    expect((await fix({}, folder)).changes).toEqual([]);
    if (!has.tools) return;
    execFileSync(tool("promtool"), ["check", "rules", join(folder, "rules.yml")]);
    execFileSync(tool("amtool"), ["check-config", join(folder, "alertmanager.yml")]);
  });
});

test.each([
  ["double", (text) => `"${text.replaceAll('"', '\\"')}"`],
  ["single", (text) => `'${text}'`],
])("an expression in %s quotes keeps its lines", async (_, quote) => {
  const rules = (code) =>
    FILES["rules.yml"].replace(/\|\n +(sum.*)\n.*\n(.*)/, (_, first, last) =>
      quote(`${first.replace('code=~"401|5.."', code)}\n${last}`),
    );
  const { write, read } = await fix({ "rules.yml": rules('code="401|5.."') });
  write();
  expect(read("rules.yml")).toBe(rules('code=~"401|5.."'));
});

test("a ratio that health checks dilute is narrowed to the calls", async () => {
  const rules = FILES["rules.yml"].replace('method="POST", ', "").replace('{method="POST"}', "");
  const { write, read } = await fix({
    "rules.yml": rules,
    "firedrill.yaml": `${FILES["firedrill.yaml"]}background: 100/s`,
  });
  write();
  expect(read("rules.yml").match(/method="POST"/g)).toHaveLength(2);
});

const LATE = broken("rules.yml", "for: 5m", "for: 20m");

test("a slip that a repair lays bare is mended too, and not covered with a new rule", async () => {
  const { changes } = await fix({ ...LATE, ...broken("prometheus.yml", "- rules.yml", "- other.yml") });
  expect(changes.map(({ summary }) => summary)).toEqual([
    "Have Prometheus load rules.yml",
    expect.stringContaining("change `for: 20m`"),
  ]);
});

test("a message that quotes the threshold and the `for` follows them", async () => {
  const text = FILES["rules.yml"]
    .replace(/> 0.1(\s+)for: 5m/, "> 0.5$1for: 20m")
    .replace("summary: Refusing", 'summary: "Over 50% for 20 minutes, of 50 {{ if gt $value 0.5 }}!{{ end }}"');
  const { write, read } = await fix({ "rules.yml": text });
  write();
  expect(read("rules.yml")).toContain('"Over 10% for 8 minutes, of 50 {{ if gt $value 0.5 }}!{{ end }}"');
});

describe("an alert that shares a value through an anchor keeps it", () => {
  const other = (line) => `      - alert: DiskFull\n        expr: node_filesystem_avail_bytes < 1e9\n        ${line}\n`;
  const [head, tail] = FILES["rules.yml"].split(/(?= +- alert: ShopRefusing)(?<=\n)/);
  const labels = "{ severity: critical, team: shop }";
  test.each([
    ["the anchor is mended", head + tail.replace("for: 5m", "for: &slow 20m") + other("for: *slow")],
    ["the alias is mended", head + other("for: &slow 20m") + tail.replace("for: 5m", "for: *slow")],
    ["anchored labels", head + tail.replace(labels, "&own\n          severity: crit") + other("labels: *own")],
    ["aliased labels", head + other("labels: &own { severity: crit }") + tail.replace(labels, "*own")],
  ])("%s", async (_, text) => {
    const disk = (file) => parse(file).groups[0].rules.find(({ alert }) => alert === "DiskFull");
    const { changes, open, write, read, folder } = await fix({ "rules.yml": text });
    expect([changes, open]).toMatchObject([[{ summary: expect.stringMatching(/^In ShopRefusing/) }], []]);
    write();
    expect(disk(read("rules.yml"))).toEqual(disk(text));
    if (has.tools) execFileSync(tool("promtool"), ["check", "rules", join(folder, "rules.yml")]);
  });
});

test("a `for` that can't be shortened without a false alarm is explained, and the gap closed otherwise", async () => {
  const { changes, open, notes, write, run } = await fix({
    "firedrill.yaml": FILES["firedrill.yaml"]
      .replace("some-tokens-expired", "dependency-timeout")
      .replace(
        /requests_total.*/,
        "calls_total: { count: handler, is_error: failure, labels: { status: { ok: ok, else: error } } }\n  call_seconds: { time: handler }",
      ),
    "rules.yml": `${FILES["rules.yml"].split("\n\n")[0]}
      - alert: ShopErrors
        expr: sum(rate(calls_total{status="error"}[5m])) / sum(rate(calls_total[5m])) > 0.1
        for: 19m
        labels: { severity: critical }`,
  });
  expect([changes.map(({ summary }) => summary), open]).toEqual([["Add the alert ShopToolCallsTimingOut"], []]);
  expect(notes).toEqual([expect.stringMatching(/`for: 19m`.*dependency-timeout.*optional-dependency-away-briefly/)]);
  expect(JSON.stringify((await run()).scenarios)).toMatch(/"next":"`for: \d+m` would be in time, but optional-/);
  write();
  expect((await run()).status).toBe("pass");
});

test.each([
  ["route", "someone\n      receiver: oncall", "someone\n      receiver: chat"],
  ["template", "defaul", "defual"],
])("a new rule waits for a broken %s to be mended, and borrows no other team's label", async (_, right, wrong) => {
  const { changes, open, write, read } = await fix({
    ...broken("alertmanager.yml", right, wrong),
    ...broken("firedrill.yaml", "healthy", "healthy, expired-credentials"),
    "rules.yml": FILES["rules.yml"].split("\n\n")[0],
  });
  write();
  expect([changes.length, open, read("alertmanager.yml")]).toEqual([2, [], FILES["alertmanager.yml"]]);
  expect(read("rules.yml")).not.toContain("team: db");
});

test("two ways to see that calls fail make one alert", async () => {
  const { changes, open } = await fix({
    "firedrill.yaml": FILES["firedrill.yaml"]
      .replace(/^metrics:\n.*/m, "profiles: [otel]")
      .replace("some-tokens-expired", "fast-burn, ghost-tool"),
    "rules.yml": FILES["rules.yml"].split("\n\n")[0],
  });
  expect([changes, open]).toMatchObject([[{ patch: expect.stringMatching(/^\+ +or$/m) }], []]);
});

describe("a label of tools that has a stand-in for unknown ones", () => {
  const team = (scenario, labels) => ({
    "firedrill.yaml": FILES["firedrill.yaml"]
      .replace(
        /requests_total.*/,
        `calls_total: { count: handler, is_error: failure, unknown_tools: true, labels: { ${labels} } }`,
      )
      .replace("some-tokens-expired", scenario),
    "rules.yml": FILES["rules.yml"].split("\n\n")[0],
  });
  const TOOL = "tool: { unknown_tool: other, else: $tool }";

  // The second is what `calibrate` writes where a returned error has a value of its own.
  const RESULTS = ["{ ok: ok, else: error }", "{ of: $cause, ok: ok, is_error: returned, else: raised }"];

  test.each(RESULTS)("shows that several tools fail, beside %s", async (result) => {
    const { changes, open } = await fix(team("fast-burn", `${TOOL}, result: ${result}`));
    expect([changes, open]).toMatchObject([[{ patch: expect.stringMatching(/by \(job, tool\)/) }], []]);
  });

  test("doesn't give its name to an alert on all failures", async () => {
    const { changes } = await fix(team("ghost-tool, fast-burn", `${TOOL}, result: ${RESULTS[1]}`));
    expect(changes).toMatchObject([{ summary: "Add the alert ShopToolCallsFailing", closes: { length: 2 } }]);
  });

  test("shows calls to unknown tools, and no other failure", async () => {
    const { changes, open } = await fix(team("ghost-tool, fast-burn", TOOL));
    expect(changes).toMatchObject([{ patch: expect.stringContaining("of tool calls name a tool that doesn't exist") }]);
    expect(open).toEqual([{ scenario: "fast-burn", needs: expect.stringMatching(/label.*calls_total/) }]);
  });
});

test("a new ticket comes with a warning if tickets hold back pages", async () => {
  const team = (source, target) => ({
    ...broken("firedrill.yaml", "some-tokens-expired, server-removed", "one-replica-down"),
    ...broken("alertmanager.yml", /"critical"(\]\n.*)"info"/, `"${source}"$1"${target}"`),
    "rules.yml": FILES["rules.yml"].replace(/expr: up.*/, 'expr: absent(up{job="shop"} == 1)'),
  });
  expect((await fix(team("warning", "critical"))).notes).toEqual([
    expect.stringMatching(/alertmanager.yml:10:.*hold back a page/),
  ]);
  expect(await fix(team("critical", "warning"))).toMatchObject({ changes: { length: 1 }, notes: [] });
});

test("new rules stay out of a slow group", async () => {
  const rules = "groups:\n  - name: hourly\n    interval: 1h\n    rules:\n      - { record: one, expr: vector(1) }\n";
  const { open, write, read } = await fix({ "rules.yml": rules });
  write();
  expect(open).toEqual([]);
  expect(parse(read("rules.yml")).groups).toMatchObject([parse(rules).groups[0], { rules: { length: 2 } }]);
});

test("a gap that the metrics show is never blamed on them", async () => {
  const data = Buffer.from(LATE["rules.yml"]).toString("base64");
  const { changes, open } = await fix({
    "rules.yml": `{ apiVersion: v1, kind: Secret, metadata: { name: rules }, data: { rules.yml: ${data} } }`,
    ...broken("firedrill.yaml", "prometheus: prometheus.yml", "target: { job: shop }"),
  });
  expect([changes, open]).toMatchObject([[], [{ needs: expect.stringMatching(/^a look by hand/) }]]);
});

test("a broken stack that no edit mends is named", async () => {
  const { open } = await fix(broken("prometheus.yml", /^alerting.*\n/m, ""));
  expect(open[0].needs).toMatch(/^a repair by hand of .*prometheus\.yml/);
});

test("a run of one scenario gives a tried remedy, unless the selection is long", async () => {
  const runOne = (changed) => {
    const config = join(folderWith({ ...FILES, ...changed }), "firedrill.yaml");
    return runScenarios({ config, scenarios: ["some-tokens-expired"] }, { record });
  };
  const { scenarios } = await runOne(LATE);
  expect(scenarios[0].expectations.find(({ told }) => told).remedy.message).toMatch(/change `for: 20m`.*paged in/);
  const long = await runOne({ ...LATE, ...broken("firedrill.yaml", /^scenarios.*/m, "") });
  expect([long.changes, long.notes.at(-1)]).toEqual([[], expect.stringContaining("mcp-firedrill fix")]);
});

test("a byte-order mark and CRLF stay", async () => {
  const saved = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
  const { write, read } = await fix({
    "rules.yml": saved(FILES["rules.yml"].replace("        for: 7m\n", "").replace("0.2) > 0.1", "0.2) > 0.5")),
    "firedrill.yaml": FILES["firedrill.yaml"].replace("healthy", "replica-away-briefly"),
  });
  write();
  expect(read("rules.yml").replace(/for: \dm\r\n(?=.*\r\n.*Down)/, "for: 7m\r\n")).toBe(saved(FILES["rules.yml"]));
});

test("a chart's output is not written, and the edit names its template", async () => {
  const rules = `# Source: shop/templates/rules.yaml\n${LATE["rules.yml"]}`;
  const { changes, write, read } = await fix({ "rules.yml": rules });
  expect(changes[0]).toMatchObject({
    patch: expect.stringContaining("-        for: 20m"),
    caution: expect.stringContaining("shop/templates/rules.yaml"),
  });
  expect([write(), read("rules.yml")]).toEqual([[], rules]);
});

test("a file that changed meanwhile is left as it is, and so are the others", async () => {
  const routes = broken("alertmanager.yml", "defaul", "defual");
  const { changes, write, read, folder } = await fix({ ...LATE, ...routes });
  expect(changes).toHaveLength(2);
  writeFileSync(join(folder, "rules.yml"), "groups: []");
  expect(write).toThrow(/changed while/);
  expect([read("rules.yml"), read("alertmanager.yml")]).toEqual(["groups: []", routes["alertmanager.yml"]]);
});

test("a guess makes no gap, and a claim on one says so", async () => {
  const guessed = broken("firedrill.yaml", "count: http", "guess: true, count: http");
  expect(await fix(guessed)).toMatchObject({ changes: [], open: [] });
  const [onlyDown] = FILES["rules.yml"].split("\n\n");
  expect((await fix({ ...guessed, "rules.yml": onlyDown })).changes[0].caution).toMatch(/unknown.*requests_total/);
});

test("a gap that no rule can close gets the least that must be added", async () => {
  const config = FILES["firedrill.yaml"]
    .replace("code: $http_status, ", "")
    .replace("server-removed", "forbidden-tool-added, slow-calls, no-tools-offered")
    .replace("protocols: [2026-07-28]\n", "");
  const { changes, open } = await fix({ "firedrill.yaml": config, "rules.yml": FILES["rules.yml"].split("\n\n")[0] });
  expect(changes).toEqual([]);
  expect(Object.fromEntries(open.map(({ scenario, needs }) => [scenario, needs]))).toEqual({
    "some-tokens-expired": "a label on requests_total with the HTTP status",
    "slow-calls": "a histogram of how long tool calls take",
    "forbidden-tool-added": expect.stringMatching(/^`monitor`/),
    "no-tools-offered": "the client wrapper, with the reference rules",
  });
});

test("mutants of the reference monitoring are restored", async () => {
  const scenarios = ["healthy", "no-tools-offered", "expired-credentials", "no-ready-replica"];
  const mutants = shuffledMutants(1).filter(({ target }) =>
    /^(AgentHasNoTools|MCPCredentialsRejected|MCPNoReadyReplica)$/.test(target),
  );
  const outcomes = [];
  for (const mutant of mutants.slice(0, 12))
    outcomes.push((await restore(writeMutant(mutant, folderWith()), record, scenarios)).outcome);
  const killed = outcomes.filter((outcome) => outcome !== "survived");
  expect(killed.length).toBeGreaterThan(4);
  expect(killed.filter((outcome) => outcome === "restored").length / killed.length).toBeGreaterThanOrEqual(0.8);
});
