// What only a whole run shows of a stack: each target, each Alertmanager, and alerts about other things.
import { dirname } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { accountOf } from "../../../src/report/failures.js";
import { runScenarios } from "../../../src/testing/run-scenarios.js";
import { sharedRecorder } from "../../support/record.js";
import { at, ERRORS, ERRORS_SCENARIO, workingStack, written } from "./working.js";

const { record, close } = sharedRecorder();
afterAll(close);

async function played(...edits) {
  const stack = workingStack();
  Object.assign(stack.global, { scrape_interval: "15s", evaluation_interval: "15s" });
  stack.files["errors.yaml"] = ERRORS_SCENARIO;
  for (const edit of edits) edit(stack);
  const config = written(stack);
  const report = await runScenarios({ config, scenarios: [`${dirname(config)}/errors.yaml`] }, { record });
  return { ...report, account: accountOf(report.scenarios[0]).join("\n") };
}

const statusOf = async (...edits) => (await played(...edits)).status;
const vouch =
  (...names) =>
  (s) =>
    (s.config.prometheus.vouch = names);
const expr = (text) => (s) => (s.rule.expr = text);
const target = (labels) => (s) => (s.config.target = labels);
const job = (job_name, more) => (s) =>
  s.prometheus.scrape_configs.push({ job_name, static_configs: at("other:9"), ...more });

describe("several Alertmanagers", () => {
  const dropPages = { source_labels: ["severity"], regex: "page", action: "drop" };
  const demote = { target_label: "severity", replacement: "info" };
  const harmless = (regex) => ({ regex, action: "labeldrop" });
  const entries =
    (...all) =>
    (s) =>
      (s.prometheus.alerting.alertmanagers = all.map(([address, ...alert_relabel_configs]) => ({
        static_configs: at(address),
        alert_relabel_configs,
      })));
  const split = entries(["a:9", dropPages], ["b:9", harmless("x")]);

  test.each([
    ["each gets the page", "pass", entries(["a:9", harmless("x")], ["b:9", harmless("y")])],
    ["neither does", "fail", entries(["a:9", dropPages], ["b:9", demote])],
    ["only the first does", "unknown", entries(["a:9"], ["b:9", dropPages])],
    ["only the second does", "unknown", split],
    ["one gets it by its second entry", "pass", entries(["a:9", dropPages], ["a:9", harmless("x")])],
  ])("%s: %s", async (_, expected, edit) => expect(await statusOf(edit)).toBe(expected));

  test.each([
    [["a:9"], "fail"],
    [["b:9"], "pass"],
    [["a:9", "b:9"], "pass"],
  ])("where %j run the config: %s", async (names, expected) => {
    expect(await statusOf(split, vouch(...names))).toBe(expected);
  });

  test("the report names both, and the line that settles it", async () => {
    expect((await played(split)).account).toMatch(
      /Alertmanager b:9, and not for the Alertmanager a:9.*vouch: \[a:9\]/s,
    );
  });

  test("one that can't be reached lends its relabelling to no other", async () => {
    const edit = entries(["$AM:9"], ["b:9", dropPages]);
    expect(await statusOf(edit)).toBe("unknown");
    expect(await statusOf(edit, vouch("b:9"))).toBe("fail");
  });
});

describe("targets with different labels", () => {
  const envs =
    (...names) =>
    (s) =>
      (s.job.static_configs = names.map((env) => ({ targets: [`${env}:9`], labels: { env } })));
  const byEnv = expr(ERRORS.replaceAll("sum(", "sum by (env) ("));
  const mute = (pattern) => (s) => {
    s.routes.route.routes = [{ matchers: [`env=~"${pattern}"`], receiver: "nobody" }];
    s.routes.receivers.push({ name: "nobody" });
  };
  const onlyProd = expr(ERRORS.replace("{", '{env="prod",'));

  test.each([
    ["each is paged for", "pass", [envs("prod", "dev"), byEnv]],
    ["the second is routed to nobody", "unknown", [envs("prod", "dev"), byEnv, mute("dev")]],
    ["the first is", "unknown", [envs("dev", "prod"), byEnv, mute("dev")]],
    ["both are", "fail", [envs("dev", "prod"), byEnv, mute("dev|prod")]],
    ["the rule leaves one out", "unknown", [envs("prod", "dev"), onlyProd]],
    ["`target` names the one that works", "pass", [envs("dev", "prod"), onlyProd, target({ env: "prod" })]],
    ["`target` names the other", "fail", [envs("prod", "dev"), onlyProd, target({ env: "dev" })]],
    ["`target` names only their job", "unknown", [envs("prod", "dev"), onlyProd, target({ job: "shop-mcp" })]],
  ])("%s: %s", async (_, expected, edits) => expect(await statusOf(...edits)).toBe(expected));

  test("the report names both, and the line that settles it", async () => {
    const { account, rules } = await played(envs("prod", "dev"), onlyProd);
    expect(rules).toMatchObject([{ state: "exercised" }]);
    expect(account).toMatch(/\{env="prod"\}, and not for the target \{env="dev"\}.*target: \{ env: "dev" \}/s);
  });
});

describe("an alert about other things", () => {
  const inhibitor = (expr, equal) => (s) => {
    s.group.rules.push({ alert: "NodeDown", expr, for: "10m", labels: { severity: "critical" } });
    s.routes.inhibit_rules = [
      { source_matchers: ['alertname="NodeDown"'], target_matchers: ['severity="page"'], equal },
    ];
  };
  const ABSENT = 'absent(up{job="node"})';
  const recorded = (s) => s.group.rules.unshift({ record: "node:up", expr: 'sum(up{job="node"})' });
  const discovery = (key, config) => job("found", { static_configs: undefined, [key]: [config] });

  test.each([
    ["on a job that isn't there", "fail", [inhibitor(ABSENT)]],
    ["on a job with no target", "fail", [inhibitor(ABSENT), job("node", { static_configs: undefined })]],
    ["on a label that the job lacks", "fail", [inhibitor('absent(up{job="node",env="prod"})'), job("node")]],
    ["on a metric that the only job lacks", "fail", [inhibitor("absent_over_time(node_load1[5m])")]],
    [
      "on a name under `absent`",
      "fail",
      [inhibitor("absent(node_load1)"), job("node"), (s) => (s.config.absent = ["node_load1"])],
    ],
    ["with a fallback", "fail", [inhibitor('(sum(up{job="node"}) or vector(0)) < 1')]],
    ["through a recording rule", "fail", [inhibitor("absent(node:up)"), recorded]],
    ["in one of two branches", "fail", [inhibitor(`absent(up{job="db"}) or ${ABSENT}`), job("db")]],
    ["where both lack the `equal` label", "fail", [inhibitor(ABSENT, ["instance"])]],
    ["beside a job that finds pods", "fail", [inhibitor(ABSENT), discovery("kubernetes_sd_configs", { role: "pod" })]],
    ["where `equal` tells them apart", "pass", [inhibitor(ABSENT, ["job"])]],
    ["on a job that is there", "pass", [inhibitor(ABSENT), job("node")]],
    [
      "on a job that a label names",
      "pass",
      [inhibitor(ABSENT), job("x", { static_configs: [{ targets: ["n:9"], labels: { job: "node" } }] })],
    ],
    ["on a metric that another job may have", "pass", [inhibitor("absent(node_load1)"), job("node")]],
    [
      "on a job that may be federated",
      "pass",
      [inhibitor(ABSENT), job("fed", { honor_labels: true, metrics_path: "/federate" })],
    ],
    [
      "on a job that discovery may name",
      "pass",
      [inhibitor(ABSENT), discovery("http_sd_configs", { url: "http://127.0.0.1:9/" })],
    ],
    ["on a job that is vouched for", "pass", [inhibitor(ABSENT), vouch("node")]],
    ["that needs a node to be down", "pass", [inhibitor('up{job="node"} == 0'), job("node")]],
    ["that needs a node, where there is none", "pass", [inhibitor('up{job="node"} == 0')]],
  ])("%s: %s", async (_, expected, edits) => expect(await statusOf(...edits)).toBe(expected));

  test("is named, and so is its cause", async () => {
    const { account, findings } = await played(inhibitor(ABSENT));
    expect(account).toContain("inhibited by NodeDown");
    expect(findings).toMatchObject([{ next: expect.stringContaining("vouch: [node]") }]);
  });

  test("in a file that `rules` leaves out holds a pass back", async () => {
    const moved = (s) => (s.files["rules/nodes.yml"] = { groups: [{ name: "n", rules: [s.group.rules.pop()] }] });
    expect(await statusOf(inhibitor(ABSENT), moved)).toBe("unknown");
    expect(await statusOf(inhibitor(ABSENT), moved, job("node"))).toBe("pass");
  });
});

describe("a matcher that leaves the server out", () => {
  const inDev = (s) => (s.job.static_configs[0].labels = { env: "dev" });
  const noFile = (s) =>
    Object.assign(s.config, {
      prometheus: undefined,
      intervals: { scrape: "15s", evaluation: "15s" },
      target: { job: "shop-mcp", env: "dev" },
    });

  describe.each([
    ["prometheus.yml", inDev],
    ["`target`", noFile],
  ])("of %s", (_, labelled) => {
    test.each(['env="prod"', 'env!="dev"', 'env=~"prod|live"', 'job!~"shop.*"', 'job="billing"'])(
      "is a failure that names %s",
      async (matcher) => {
        const inPart = ERRORS.replace("{", `{${matcher},`);
        for (const text of [inPart, inPart.replace("total[", `total{${matcher}}[`)]) {
          const { status, account } = await played(labelled, expr(text));
          expect([status, account]).toEqual(["fail", expect.stringContaining(`${matcher} leaves out the server's`)]);
        }
      },
    );
  });

  test("is no gap where the rule holds the server to another", async () => {
    const errors = (env) => `sum(rate(calls_total{env="${env}",status="error"}[1m]))`;
    expect(await statusOf(noFile, expr(`${errors("dev")} > 2 * ${errors("prod")}`))).toBe("unknown");
  });

  test("passes once it lets the server in", async () => {
    expect(await statusOf(inDev, expr(ERRORS.replace("{", '{env="dev",')))).toBe("pass");
  });
});
