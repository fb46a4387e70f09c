// monitoring/ as the real programs, and its readers, meet it.
import { execFileSync, spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, onTestFinished, test } from "vitest";
import { parseYaml } from "../../src/base/document.js";
import { MINUTE } from "../../src/base/duration.js";
import { readSource } from "../../src/base/read.js";
import { readDashboard } from "../../src/check/panels/dashboard.js";
import { fillIn, variableSettings } from "../../src/check/panels/variables.js";
import { seriesNames } from "../../src/model/metrics/family.js";
import { REFERENCE } from "../../src/model/metrics/reference.js";
import { parse } from "../../src/prometheus/promql/parse.js";
import { selectorsOf } from "../../src/prometheus/promql/reads.js";
import { loadRules } from "../../src/prometheus/rules/load.js";
import { loadConfig, referenceConfig } from "../../src/setup/config/load.js";
import { folderWith, ROOT } from "../support/cli.js";
import { has, tool } from "../support/needs.js";

const MONITORING = join(ROOT, "monitoring");
const config = referenceConfig();
const { rules } = loadRules(config.rules, config.major);
const alerts = rules.filter(({ kind }) => kind === "alert");
const dashboard = readDashboard(parseYaml(readSource(config.dashboard)));
const [bindings] = variableSettings(dashboard, config.intervals.scrape, config.major);
const queries = dashboard.panels.flatMap((panel) => panel.queries.map(({ text }) => fillIn(text, bindings)));

test("each alert links to its own runbook, whose panels and drill exist", () => {
  expect(readdirSync(join(MONITORING, "runbooks")).sort()).toEqual(alerts.map(({ name }) => `${name}.md`).sort());
  const titles = dashboard.panels.map(({ title }) => title);
  for (const { name, annotations } of alerts) {
    expect(annotations.runbook_url).toBe(`{{ $externalURL }}/user/${name}.md`);
    const runbook = readFileSync(join(MONITORING, "runbooks", `${name}.md`), "utf8");
    for (const [, title] of runbook.matchAll(/\*\*(.+?)\*\*/g)) expect(titles, name).toContain(title);
    expect(config.alerts[/`mcp-firedrill run ([\w-]+)`/.exec(runbook)[1]]).toBe(name);
  }
});

test("the manual lists each alert with its urgency, owner and area", () => {
  const page = readFileSync(join(ROOT, "docs/monitoring.md"), "utf8");
  const listed = [...page.matchAll(/^\| \[(\w+)\]\S+ +\| (\w+) (\w+) +\| (\w+) /gm)].map((row) => row.slice(1).join());
  const defined = alerts.map(({ name, labels }) => [name, labels.severity, labels.owner, labels.area].join());
  expect(listed.sort()).toEqual(defined.sort());
});

test("the dashboard names both owners, and reads only series that exist", () => {
  expect(readFileSync(config.dashboard, "utf8")).toMatch(/"title": "Service owner.*"title": "Workflow owner/s);
  const known = [...REFERENCE.flatMap(seriesNames), ...rules.map(({ name }) => name)];
  const read = queries
    .flatMap((query) => selectorsOf(parse(query, config.major)))
    .map(({ selector }) => selector.matchers.find(({ name }) => name === "__name__").value);
  expect(read.filter((name) => !known.includes(name))).toEqual([]);
});

// Grafana assumes a scrape every 15s, which would leave one sample in each window, and the panel empty.
test("each of the dashboard's rates tells Grafana the scrape interval", () => {
  const targets = JSON.parse(readFileSync(config.dashboard, "utf8")).panels.flatMap(({ targets = [] }) => targets);
  const steps = targets.filter(({ expr }) => expr.includes("$__rate_interval")).map(({ interval }) => interval);
  expect(new Set(steps)).toEqual(new Set([`${config.intervals.scrape / MINUTE}m`]));
});

test("prometheus.yml has the intervals that the library is run at", () => {
  const text = `prometheus: ${JSON.stringify({ file: join(MONITORING, "prometheus.yml"), job: "mcp-server" })}`;
  const file = join(folderWith({ "firedrill.yaml": text }), "firedrill.yaml");
  expect(loadConfig({ config: file }).intervals).toEqual(config.intervals);
});

describe.skipIf(!has.tools).each([2, 3])("with the programs of Prometheus %i", (major) => {
  const real = (program, ...args) =>
    execFileSync(tool(program, major), args, { cwd: MONITORING, encoding: "utf8", stdio: "pipe" });

  test("promtool takes the config and every rule, and its lint finds nothing", () => {
    const output = real("promtool", "check", "config", "--lint-fatal", "prometheus.yml");
    const counts = [...output.matchAll(/SUCCESS: (\d+) rules found/g)].map(([, count]) => Number(count));
    expect(counts.reduce((sum, count) => sum + count)).toBe(rules.length);
  });

  test("promtool takes the dashboard's queries", () => {
    const groups = [{ name: "panels", rules: queries.map((expr, i) => ({ record: `panel${i}`, expr })) }];
    const file = join(folderWith({ "panels.yml": JSON.stringify({ groups }) }), "panels.yml");
    expect(real("promtool", "check", "rules", file)).toContain(`SUCCESS: ${queries.length} rules found`);
  });

  test("promtool passes the cases that no scenario can stage", () => {
    expect(real("promtool", "test", "rules", join(ROOT, "test/library/rules.test.yml"))).toContain("SUCCESS");
  });

  test("Prometheus serves a runbook at the path that its alert links to", async () => {
    const cwd = folderWith({ "prometheus.yml": "" });
    const assets = `--web.user-assets=${join(MONITORING, "runbooks")}`;
    const args = [
      "--config.file=prometheus.yml",
      "--storage.tsdb.path=data",
      "--web.listen-address=127.0.0.1:0",
      assets,
    ];
    const prometheus = spawn(tool("prometheus", major), args, { cwd });
    onTestFinished(() => prometheus.kill("SIGKILL"));
    let address: string | undefined;
    let isReady = false;
    // The two lines come in either order.
    for await (const line of createInterface(prometheus.stderr)) {
      address ??= /"Listening on".* address=(127\.0\.0\.1:\d+)/.exec(line)?.[1];
      isReady ||= line.includes("Server is ready");
      if (address && isReady) break;
    }
    expect(address).toBeDefined();
    const response = await fetch(`http://${address}/user/MCPEdgeFailing.md`);
    expect(await response.text()).toMatch(/^# MCPEdgeFailing\n/);
  });

  test("amtool takes the routes, and sends each alert to its owner alone", () => {
    expect(real("amtool", "check-config", "alertmanager.yml")).toContain("SUCCESS");
    const labelSets = new Set(alerts.map(({ labels: { owner, severity, area } }) => [owner, severity, area].join()));
    for (const [owner, severity, area] of [...labelSets].map((text) => text.split(","))) {
      const labels = Object.entries({ owner, severity, area }).map((pair) => pair.join("="));
      const receivers = real("amtool", "config", "routes", "test", "--config.file=alertmanager.yml", ...labels);
      expect(receivers.trim()).toBe(`${owner}-${severity}`);
    }
  });
});
