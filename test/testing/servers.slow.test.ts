// Several servers under one report, and the passes that one could lend another.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { prepareRuns } from "../../dist/src/check/run/prepare.js";
import { recordedRun } from "../../dist/src/check/run/recorded-run.js";
import { remedies } from "../../dist/src/check/run/remedy.js";
import { RecorderPool } from "../../dist/src/record/pool.js";
import { recordAll } from "../../dist/src/record/record-all.js";
import { run } from "../../dist/src/testing/entry.js";
import { firedrill, folderWith } from "../support/cli.js";
import { alert, DOWN, ERRORS, errorsOf, twoServers } from "../support/two-servers.js";

const alone = (config) => delete config.servers.orders;

async function statuses(options, server = "billing") {
  const report = await run({ config: join(folderWith(twoServers(options)), "firedrill.yaml"), server });
  return Object.fromEntries(report.scenarios.map(({ scenario, status }) => [scenario, status]));
}

describe("what passes for a server alone", () => {
  const own = { job: "billing" };
  const cases = {
    "fails where a busy server thins its errors out": [{ rules: [alert("Errors", errorsOf(""), own)] }, "fail"],
    "fails where another server's series hide that its own are gone": [
      { rules: [alert("NoSuccess", 'sum(rate(calls_total{status="ok"}[5m])) == 0', own)] },
      "fail",
    ],
    "fails where another server's standing alert inhibits its page": [
      {
        rules: [ERRORS, alert("Busy", "sum by (job) (rate(calls_total[5m])) > 1", { severity: "info" })],
        inhibit: [{ source_matchers: ["alertname=Busy"], target_matchers: ["severity=critical"] }],
      },
      "fail",
    ],
    "fails where that alert's rule is only about the other server": [
      {
        rules: [ERRORS, alert("Busy", 'rate(calls_total{job="orders"}[5m]) > 1', { severity: "info" })],
        inhibit: [{ source_matchers: ["alertname=Busy"], target_matchers: ["severity=critical"] }],
      },
      "fail",
    ],
    "passes where the rules and inhibitions keep the two apart": [
      {
        rules: [ERRORS, alert("Busy", "sum by (job) (rate(calls_total[5m])) > 1")],
        inhibit: [{ source_matchers: ["alertname=Busy"], target_matchers: ["alertname=Errors"], equal: ["job"] }],
      },
      "pass",
    ],
  };
  test.each(Object.entries(cases))("%s", async (_, [options, errors]) => {
    expect(await statuses({ ...options, edit: alone })).toEqual({ calm: "pass", errors: "pass" });
    expect(await statuses(options)).toEqual({ calm: "pass", errors });
  });
});

test("their jobs tell servers apart without a prometheus.yml too", async () => {
  expect(await statuses({ edit: (config) => delete config.prometheus })).toEqual({ calm: "pass", errors: "pass" });
});

test("an alert in another server's name tells nobody of this one", async () => {
  const rules = [alert("Errors", errorsOf("", 'job="billing"'), { job: "orders" })];
  const edit = ({ servers }) => (servers.billing.page.receiver = "orders");
  const cwd = folderWith(twoServers({ rules, edit }));
  const { code, stdout } = await firedrill(["run", "cases/errors.yaml", "--server", "billing"], { cwd });
  expect(code).toBe(1);
  expect(stdout).toContain("Errors fired, but with another server's labels");
  expect(stdout).not.toContain("Shorten `for`");
});

test("a rule's label that another server's targets have doesn't make an alert that server's", async () => {
  const edit = ({ servers }) => {
    for (const [team, server] of Object.entries(servers)) server.target = { team };
  };
  const team = { team: "orders" };
  const rules = [{ ...ERRORS, labels: { ...ERRORS.labels, ...team } }, alert("Noise", 'up{job="billing"}', team)];
  expect(await statuses({ rules, edit })).toEqual({ calm: "fail", errors: "pass" });
});

test.each([
  [0.15, "fail"],
  [0.05, "pass"],
])("a rule on each pod's errors sees half of those of two replicas: over %d is a %s", async (most, errors) => {
  const edit = (config) => {
    Object.assign(config.servers.billing, { replicas: 2, replica_labels: { pod: ["a", "b"] } });
  };
  const rules = [alert("Errors", `sum by (job, pod) (rate(calls_total{status="error"}[5m])) > ${most}`)];
  expect((await statuses({ rules, edit })).errors).toBe(errors);
});

test.each([
  ["adds the servers up", alert("Errors", errorsOf(""), { job: "orders" }), "unknown"],
  ["keeps them apart", ERRORS, "pass"],
])("under another server's guess, a rule that %s gives %s", async (_, rule, errors) => {
  const edit = ({ servers }) => (servers.billing.traffic.guess = true);
  expect((await statuses({ rules: [rule], edit }, "orders")).errors).toBe(errors);
});

test("a gateway's series that counts both servers earns no pass", async () => {
  const edit = ({ servers }) => {
    servers.orders.traffic.rate = "12/m";
    for (const { metrics } of Object.values(servers)) metrics.calls_total.target = { job: "billing", via: "gateway" };
  };
  expect((await statuses({ rules: [ERRORS], edit })).errors).toBe("unknown");
});

test("one report in every format, one exit code, and a baseline entry for each server", async () => {
  const rules = [DOWN, alert("Errors", errorsOf("by (job)", 'job="orders"'))];
  const cwd = folderWith(twoServers({ rules }));
  const read = (file) => readFileSync(join(cwd, file), "utf8");
  const first = await firedrill(["run", "--junit", "r.xml", "--markdown", "r.md", "--html", "r.html"], { cwd });
  expect(first.code, first.stderr).toBe(1);
  expect(first.stdout.trimEnd().split("\n").length).toBeLessThanOrEqual(50);
  expect(first.stdout).toMatch(/replay: mcp-firedrill run \S+errors.yaml --server billing/);
  for (const text of [first.stdout, read("r.md"), read("r.html")])
    expect(text).toContain("billing: 1 of 2 scenarios failed; orders: 2 of 2 scenarios passed");
  expect(read("r.xml")).toMatch(
    /tests="4" failures="1"[\s\S]*classname="billing\/errors"[^/]*\/errors[^/]*>\s*<failure/,
  );

  const { json, code } = await firedrill(["run", "--json", "--baseline", "b.yaml", "--update-baseline"], { cwd });
  expect([code, json.servers]).toEqual([0, ["billing", "orders"].map((name) => ({ name, status: "pass" }))]);
  expect(json.rules.map(({ state }) => state)).toEqual(["idle", "exercised"]);
  const { gaps, detection } = parse(read("b.yaml"));
  expect([Object.keys(gaps), Object.keys(detection)]).toEqual([["billing/errors"], ["orders/errors"]]);

  writeFileSync(join(cwd, "rules.yml"), twoServers({ rules: [DOWN] })["rules.yml"]);
  const worse = await firedrill(["run", "orders/cases/errors.yaml", "--json", "--baseline", "b.yaml"], { cwd });
  expect([worse.code, worse.json.scenarios.map(({ name }) => name)]).toEqual([1, ["orders/errors"]]);
});

test("fix, mutate, drill and serve ask which server is meant", async () => {
  const cwd = folderWith(twoServers());
  for (const command of ["fix", "mutate", "drill", "serve"])
    expect(await firedrill([command], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--server billing"),
    });
});

test("the reference rules are asked for a remedy without the other servers", async () => {
  const config = join(folderWith(twoServers()), "firedrill.yaml");
  const prepared = await prepareRuns({ config, server: "orders", scenarios: ["server-down"] });
  const pool = new RecorderPool();
  onTestFinished(() => pool.close());
  const { value } = await recordAll(prepared.runs.slice(0, 1), (setup) => pool.record(setup)).next();
  const unmet = value.run.plan.expect.filter(({ kind }) => kind === "told");
  expect(await remedies(prepared.config)(recordedRun(value), unmet)).toBeInstanceOf(Array);
});

test("fix makes no edit that costs another server its pass", async () => {
  // The shared rule is too slow for billing, and orders wants no page for a fault of eight minutes.
  const edit = (config) => {
    config.features = { oauth: false, sessions: false, stdio: false };
    config.protocols = ["2025-11-25"];
    Object.assign(config.servers.orders, { traffic: { rate: "12/m" }, scenarios: ["brief.yaml"] });
  };
  const fixed = async (more) => {
    const cwd = folderWith({
      ...twoServers({ rules: [{ ...ERRORS, for: "14m" }], edit: (config) => [edit, more].map((one) => one(config)) }),
      "brief.yaml": "{ duration: 40m, faults: [{ fault: tool-raises, for: 8m }], expect: [quiet] }",
    });
    const { json } = await firedrill(["fix", "--server", "billing", "--write", "--json"], { cwd });
    return [json.changes.map(({ summary }) => summary), (await firedrill(["run"], { cwd })).code];
  };
  expect(await fixed(alone)).toEqual([[expect.stringContaining("14m")], 0]);
  expect(await fixed(() => {})).toEqual([[expect.stringMatching(/^Add the alert/)], 0]);
}, 400_000);
