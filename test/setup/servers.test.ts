import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { monitoringProblems } from "../../src/check/rules/problems.js";
import { loadMonitoring } from "../../src/check/run/monitoring.js";
import { openConfig, refuseOtherServersPages } from "../../src/cli/calibrate/config-file.js";
import { YamlEditor } from "../../src/cli/calibrate/edit.js";
import { drillObstacles } from "../../src/cli/drillable.js";
import { unservedCaveats } from "../../src/real/live/unserved.js";
import { loadConfig } from "../../src/setup/config/load.js";
import { loadScenarios } from "../../src/setup/scenario/library.js";
import { planRuns } from "../../src/setup/scenario/runs.js";
import { folderWith } from "../support/cli.js";
import { alert, DOWN, errorsOf, twoServers } from "../support/two-servers.js";

const fileOf = (options) => join(folderWith(twoServers(options)), "firedrill.yaml");
const load = (options, server = "billing") => loadConfig({ config: fileOf(options), server });

test("a server has the shared keys under its own, and each points at its real line", () => {
  const files = twoServers();
  const config = loadConfig({ config: join(folderWith(files), "firedrill.yaml"), server: "orders" });
  expect(config).toMatchObject({
    page: { within: 600_000, receiver: { service: "orders" } },
    traffic: { rate: 2 },
    metrics: { target: { job: "orders" } },
    others: [{ serverName: "billing", traffic: { rate: 0.2 } }],
  });
  const lineAt = (...path) => files["firedrill.yaml"].split("\n")[config.placeOf(path).line - 1];
  expect([lineAt("page", "within"), lineAt("page", "receiver"), lineAt("traffic", "rate"), lineAt("rules")]).toEqual([
    "  within: 10m",
    "      receiver: orders",
    "      rate: 2/s",
    "rules: rules.yml",
  ]);
});

test.each([
  ["a shared sample", (config) => (config.sample = "a.txt"), /sample describes one server/],
  ["rules of its own", ({ servers }) => (servers.orders.rules = "a.yml"), /unknown key "rules"/],
  ["no job", ({ servers }) => delete servers.orders.prometheus, /which series belong to orders/],
  [
    "another's job",
    ({ servers }) => (servers.orders.prometheus.job = "billing"),
    /no label tells the series of orders/,
  ],
  ["a path for a name", ({ servers }) => (servers["../a"] = servers.orders), /may have letters, digits/],
  ["no server", (config) => (config.servers = {}), /needs from 1/],
  ["too many", ({ servers }) => Object.assign(servers, Array(19).fill(servers.orders)), /limit of 20/],
])("a config with %s is refused at its line", (_, edit, message) => {
  expect(() => load({ edit })).toThrow(new RegExp(`firedrill.yaml:\\d+.*${message.source}`));
});

test("a command for one server asks which, unless there is only one", () => {
  expect(() => loadConfig({ config: fileOf() })).toThrow(/has billing and orders\n.*--server billing/);
  expect(() => openConfig(fileOf())).toThrow(/--server billing/);
  expect(() => drillObstacles(fileOf())).toThrow(/--server billing/);
  expect(() => load({}, "order")).toThrow('Did you mean "orders"?');
  expect(() => load({ edit: (config) => delete config.servers })).toThrow("has no `servers`");
  expect(loadConfig({ config: fileOf({ edit: ({ servers }) => delete servers.billing }) }).serverName).toBe("orders");
});

test("a server whose metrics are all commented out doesn't get the reference ones", () => {
  expect(load({ edit: ({ servers }) => (servers.billing.metrics = null) }).metrics.families).toEqual([]);
});

test("a shared guess holds for a server that denies it", () => {
  const edit = (config) => {
    config.prometheus = { file: "prometheus.yml", guess: true };
    config.servers.billing.prometheus.guess = false;
  };
  expect(load({ edit }).guesses).toMatchObject([{ about: "job" }]);
});

test("`replicas` holds for every scenario that doesn't say otherwise", () => {
  const config = load({ edit: (config) => (config.replicas = 5) });
  const runs = planRuns(loadScenarios([]), config, 1);
  const replicasIn = (isMeant) => [...new Set(runs.filter(isMeant).map(({ setup }) => setup.world.server.replicas))];
  expect(replicasIn(({ plan }) => plan.name === "server-down")).toEqual([5]);
  expect(replicasIn(({ setup }) => setup.world.transport === "stdio")).toEqual([1]);
});

test("a rule about another server is no finding", () => {
  const rules = [DOWN, alert("OrdersErrors", errorsOf("", 'job="orders"'))];
  expect(monitoringProblems(load({ rules }))).toEqual([]);
  expect(monitoringProblems(load({ rules: [alert("Typo", errorsOf("", 'job="biling"'))] }))).not.toEqual([]);
});

test.each([
  [errorsOf(""), 1],
  ["absent(calls_total)", 1],
  [errorsOf("without (status)"), 0],
  [errorsOf("", 'job="billing"'), 0],
])("%s gives %i finding that it adds the servers up", (expr, count) => {
  const messages = monitoringProblems(load({ rules: [alert("A", expr)] })).map(({ problem }) => problem.message);
  expect(messages).toEqual(
    Array(count).fill(expect.stringContaining("A reads the series of billing and orders as one")),
  );
});

test.each([
  [[], 1],
  [["severity"], 1],
  [["job"], 0],
  [["alertname"], 0],
])("an inhibition with equal: %j gives %i finding", (equal, count) => {
  const inhibit = [{ source_matchers: ["alertname=Down"], target_matchers: ["alertname=Errors"], equal }];
  const messages = monitoringProblems(load({ inhibit })).map(({ problem }) => problem.message);
  expect(messages).toEqual(Array(count).fill("while orders is in trouble, this can hold back the alerts of billing"));
});

test.each([
  ["adds the servers up", { rules: [DOWN, alert("A", errorsOf(""))] }, [[1]]],
  ["lets one inhibit the other", { inhibit: [{ source_matchers: ["alertname=Down"] }] }, [undefined]],
  ["keeps them apart", {}, []],
])("the live backend, which plays one server, says what it can't tell if the stack %s", (_, options, rules) => {
  const caveats = unservedCaveats(loadMonitoring(load(options), []));
  expect(caveats.map((one) => [one.reason.kind, one.rules])).toEqual(rules.map((some) => ["other_servers", some]));
});

test("calibrate refuses another server's page, and edits only its own entry", () => {
  const config = openConfig(fileOf(), "billing");
  const pageOf = (name) => [{ url: `http://${name}.invalid:9464/metrics`, isGateways: false }];
  expect(() => refuseOtherServersPages(config, pageOf("orders"))).toThrow("Give --server orders");
  refuseOtherServersPages(config, pageOf("billing"));
  const text = "servers:\n  a: &all { metrics: { m: { count: http } } }\n  b: *all\n  c: { <<: *all }\n";
  for (const name of ["a", "b", "c"]) {
    const editor = new YamlEditor({ file: "firedrill.yaml", text }, ["servers", name]);
    editor.set(["metrics", "m", "count"], "edge");
    const servers = Object.entries(parse(editor.toString(), { merge: true }).servers);
    expect(servers.filter(([, { metrics }]) => metrics.m.count === "edge").map(([key]) => key)).toEqual([name]);
  }
});
