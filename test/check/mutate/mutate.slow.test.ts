import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { mutate as mutateRules } from "../../../src/check/mutate/mutate.js";
import { ruleMutations } from "../../../src/check/mutate/rules.js";
import { effectiveStatus } from "../../../src/check/result/baseline.js";
import { loadMonitoring } from "../../../src/check/run/monitoring.js";
import { prepareRuns } from "../../../src/check/run/prepare.js";
import { recordedRun } from "../../../src/check/run/recorded-run.js";
import { TimingSearch } from "../../../src/check/run/timing-search.js";
import { recordAll } from "../../../src/record/record-all.js";
import { mutationResult } from "../../../src/report/mutation-result.js";
import { firedrill, folderWith, ROOT } from "../../support/cli.js";

const mutate = (...args) => mutateRules(...args).then(mutationResult);

const scenario = (fault, expect) =>
  `protocols: [2026-07-28]\ntraffic: 30/m\nagents: [{}]\nfaults: [{ fault: token-expired, ${fault} }]\nexpect: [${expect}]`;
const SCENARIOS = {
  "outage.yaml": scenario("at: 10m", "{ page: service, resolves_within: 15m }"),
  "blip.yaml": scenario("for: 70s", "quiet"),
};
const alert = (expr, more = "for: 7m") =>
  `      - { alert: Refused, expr: '${expr}', ${more}, labels: { severity: page } }\n`;
const rules = (...lines) => `groups:\n  - name: mcp\n    rules:\n${lines.join("")}`;
const REFUSED = "sum(rate(mcp_auth_failures_total[5m])) > 0.05";

function setUp(files, names = Object.keys(SCENARIOS)) {
  const folder = folderWith({ "firedrill.yaml": "rules: [rules.yml]", ...SCENARIOS, ...files });
  return { folder, config: join(folder, "firedrill.yaml"), scenarios: names.map((name) => join(folder, name)) };
}
const fates = ({ mutants }) =>
  Object.fromEntries(mutants.map(({ change, status, killedBy }) => [change, killedBy?.scenario ?? status]));

describe("a mutant", { timeout: 120_000 }, () => {
  test("is killed by the scenario that notices it, and survives if none does", async () => {
    const report = await mutate(setUp({ "rules.yml": rules(alert(REFUSED)) }));
    expect(fates(report)).toEqual({
      "[5m] → [25m]": "outage",
      "[5m] → [1m]": "outage",
      "> → <": "outage",
      "> 0.05 → > 0.1": "survived",
      "> 0.05 → > 0.025": "survived",
      "for: 7m → for: 35m": "outage",
      "drop for: 7m": "blip",
      "severity: page → severity: ticket": "outage",
    });
    expect(report).toMatchObject({ status: "pass", score: 75 });
  });

  test("that doesn't load is invalid, and counts for nothing", async () => {
    const lone = '{__name__=~"mcp_auth_failures_total|", job="mcp-server"}';
    const report = await mutate(setUp({ "rules.yml": rules(alert(REFUSED.replace(/mcp_\w+/, lone))) }));
    const invalid = report.mutants.filter(({ status }) => status === "invalid");
    expect(invalid.map(({ change }) => change)).toContain('drop job="mcp-server"');
    expect(invalid[0].reason).toMatch(/matcher/);
    expect(report.score).toBe(75);
  });

  test("is not killed by a result that is unknown", async () => {
    const files = { "rules.yml": rules(alert(`${REFUSED} unless on () maintenance_window`)) };
    expect(fates(await mutate(setUp(files)))["unless → and"]).toBe("survived");
  });

  test("is not killed by a run that failed before, whether or not the baseline excuses it", async () => {
    const options = setUp({
      "rules.yml": rules(alert(REFUSED, "for: 20m")),
      "gaps.yaml": "gaps: { outage: { reason: later } }",
    });
    const [red, excused] = [
      await mutate(options),
      await mutate({ ...options, baseline: join(options.folder, "gaps.yaml") }),
    ];
    expect([red.status, excused.status]).toEqual(["fail", "pass"]);
    expect(red.notes[0]).toMatch(/^1 scenario didn't pass before any change.*: outage\.$/);
    for (const report of [red, excused])
      expect(new Set(Object.values(fates(report)))).toEqual(new Set(["blip", "survived"]));
  });

  test("is killed by being slower than the baseline, and not where the baseline would excuse it", async () => {
    const options = setUp({ "rules.yml": rules(alert(REFUSED, "for: 2m")) }, ["outage.yaml"]);
    const fatesWith = async (text) => {
      writeFileSync(join(options.folder, "baseline.yaml"), text);
      return fates(await mutate({ ...options, baseline: join(options.folder, "baseline.yaml") }));
    };
    expect((await fatesWith(""))["for: 2m → for: 10m"]).toBe("survived");
    expect((await fatesWith("detection: { outage: { page service: 5m } }"))["for: 2m → for: 10m"]).toBe("outage");
    expect((await fatesWith("gaps: { outage: { reason: once open } }"))["> → <"]).toBe("survived");
  });

  test("has the fate that it would have with nothing shared or skipped", async () => {
    const recorded = [
      "      - { record: refused, expr: 'sum by (server) (rate(mcp_auth_failures_total[5m]))' }\n",
      "      - { record: all, expr: 'sum by (server) (rate(mcp_http_requests_total{code!=\"404\"}[5m]))' }\n",
      "      - { record: usual, expr: 'avg_over_time(all[3h])' }\n",
      alert(
        'max_over_time(refused[2m]) > 0.3 * usual and on (server) mcp_ready{vantage!="x"} == 1',
        "for: 4m, keep_firing_for: 2m",
      ),
      "      - { alert: Again, expr: 'count(ALERTS{severity=\"page\"}) > 1', labels: { severity: ticket } }\n",
    ];
    const options = setUp({ "rules.yml": rules(...recorded) });
    const report = await mutate(options);
    expect(await mutate(options, 3)).toEqual(report);
    const { config, runs, cache } = await prepareRuns(options);
    const plans = runs.map(({ plan }) => plan);
    const expected = [];
    const original = loadMonitoring(config, plans);
    for (const { place, change, apply } of ruleMutations(original)) {
      const search = new TimingSearch(loadMonitoring(config, plans, { ...original, ...apply() }));
      let status = "survived";
      for await (const recorded of recordAll(runs, undefined, cache)) {
        const { judgement } = await search.judge(recordedRun(recorded));
        if (effectiveStatus(judgement) === "fail") status = "killed";
      }
      expected.push(`${place.line}:${place.column} ${change} ${status}`);
    }
    expect(report).toMatchObject({ status: "pass", score: expect.toSatisfy((score) => score > 30 && score < 90) });
    const found = report.mutants.map(({ line, column, change, status }) => `${line}:${column} ${change} ${status}`);
    expect(found.sort()).toEqual(expected.sort());
  });
});

describe("the command", { timeout: 120_000 }, () => {
  const command = (args, text = rules(alert(REFUSED))) =>
    firedrill(["mutate", ...args], { cwd: setUp({ "rules.yml": text }).folder });

  test("lists the survivors by file and line, and fails below the score", async () => {
    const { code, stdout } = await command(["outage.yaml", "--min-score", "90"]);
    expect(stdout).toMatch(/^ {2}rules\.yml:4:\d+: Refused: drop for: 7m$/m);
    expect(stdout).not.toContain("for: 35m");
    expect(stdout).toContain("8 mutants: 5 killed, 3 survived, 0 invalid\nScore 62.5%; at least 90% is required");
    expect(code).toBe(1);
  });

  test("prints one JSON document, and passes at the score", async () => {
    const { code, json } = await command(["outage.yaml", "--min-score", "62.5%", "--json"]);
    expect(json.mutants).toContainEqual(
      expect.objectContaining({ file: "rules.yml", line: 4, change: "> → <", status: "killed" }),
    );
    expect([code, json.score]).toEqual([0, 62.5]);
  });

  test("has no score, and doesn't pass, when there is nothing to change", async () => {
    const { code, json } = await command(["blip.yaml", "--json"], rules(alert("node_load1 > 4")));
    expect([code, json.score, json.mutants]).toEqual([3, null, []]);
  });

  test("has no score when only routes can be changed", async () => {
    const cwd = folderWith({ "rules.yml": rules(alert("node_load1 > 4")), "blip.yaml": SCENARIOS["blip.yaml"] });
    const routes = join(ROOT, "monitoring/alertmanager.yml");
    const { code, json } = await firedrill(
      ["mutate", "blip.yaml", "--rules", "rules.yml", "--alertmanager", routes, "--json"],
      { cwd },
    );
    expect([code, json.score]).toEqual([3, null]);
  });

  test.each(["0.9", "101", "most"])("refuses --min-score %s", async (score) => {
    expect(await command(["--min-score", score])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("such as 90"),
    });
  });
});
