// monitoring/ as its readers meet it.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MINUTE } from "../../src/base/duration.js";
import { seriesNames } from "../../src/model/metrics/family.js";
import { REFERENCE } from "../../src/model/metrics/reference.js";
import { parse } from "../../src/prometheus/promql/parse.js";
import { findSelectors } from "../../src/prometheus/promql/reads.js";
import { loadConfig } from "../../src/setup/config/load.js";
import { folderWith, ROOT } from "../support/cli.js";
import { alerts, config, dashboard, MONITORING, ownedAlerts, queries, rules } from "./monitoring.js";

test("each alert links to its own runbook, whose panels and scenario exist", () => {
  expect(readdirSync(join(MONITORING, "runbooks")).sort()).toEqual(alerts.map(({ name }) => `${name}.md`).sort());
  const titles = dashboard.panels.map(({ title }) => title);
  for (const { name, annotations } of alerts) {
    expect(annotations.runbook_url).toBe(`{{ $externalURL }}/user/${name}.md`);
    const runbook = readFileSync(join(MONITORING, "runbooks", `${name}.md`), "utf8");
    for (const [, title] of runbook.matchAll(/\*\*(.+?)\*\*/g)) expect(titles, name).toContain(title);
    const pins = { ...config.alerts, "heartbeat-through-an-outage": "MCPHeartbeat" };
    expect(pins[/`mcp-firedrill run ([\w-]+)`/.exec(runbook)[1]]).toBe(name);
  }
});

// An anchor doesn't reach from one file to another, so each file has its own.
test("all of an owner's pages say in the same words what is running, where, and how to find its traces", () => {
  for (const owner of ["service", "workflow"]) {
    const pages = alerts.filter(({ labels }) => labels.severity === "page" && labels.owner === owner);
    for (const key of ["protocol", "deployment", "region", "traces"]) {
      for (const { name, annotations } of pages)
        expect(annotations[key], name).toEqual(pages[0].annotations[key] ?? key);
    }
  }
});

test("the manual lists each alert with its urgency, owner and area", () => {
  const page = readFileSync(join(ROOT, "docs/reference/monitoring.md"), "utf8");
  const listed = [...page.matchAll(/^### (\w+)s for the (\w+) owner\n([^#]*)/gm)].flatMap(([, urgency, owner, list]) =>
    [...list.matchAll(/^- \[(\w+)\]\S+ \((\w+)\)/gm)].map(([, name, area]) =>
      [name, urgency.toLowerCase(), owner, area].join(),
    ),
  );
  const defined = ownedAlerts.map(({ name, labels }) => [name, labels.severity, labels.owner, labels.area].join());
  expect(listed.sort()).toEqual(defined.sort());
});

test("the dashboard names both owners, and reads only series that exist", () => {
  expect(readFileSync(config.dashboard, "utf8")).toMatch(/"title": "Service owner.*"title": "Workflow owner/s);
  const known = [...REFERENCE.flatMap(seriesNames), ...rules.map(({ name }) => name)];
  const read = queries
    .flatMap((query) => findSelectors(parse(query, config.major)))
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
