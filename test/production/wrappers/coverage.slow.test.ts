import { join } from "node:path";
import { expect, test } from "vitest";
import { parseYaml } from "../../../src/base/document.js";
import { readSource } from "../../../src/base/read.js";
import { readDashboard } from "../../../src/check/panels/dashboard.js";
import { fillIn, variableSettings } from "../../../src/check/panels/variables.js";
import { LEGACY, MODERN } from "../../../src/mcp/protocol/versions.js";
import { familyParts } from "../../../src/model/metrics/family.js";
import { REFERENCE } from "../../../src/model/metrics/reference.js";
import { instrumentWorkflow } from "../../../src/production/wrappers/client.js";
import { formatMatcher, matchesAll } from "../../../src/prometheus/promql/matchers.js";
import { parse } from "../../../src/prometheus/promql/parse.js";
import { findSelectors } from "../../../src/prometheus/promql/reads.js";
import { loadRules } from "../../../src/prometheus/rules/load.js";
import { ROOT } from "../../support/cli.js";
import { connected, samplesIn, serveDesk } from "./support.js";

/** What Prometheus adds, and what `monitor` exports of itself. */
const FROM_ELSEWHERE = /^(up|ALERTS|mcp_firedrill_manifest_valid)$/;
/** The wrappers spell these themselves, so a rule that asks for a value must find it. */
const SPELT = ["__name__", "method", "le", "reason_class", "verdict"];

/** The series of real servers and agents after traffic of every sort, and those that `monitor` is built from. */
async function productionSeries() {
  const series = [];
  for (const [major, protocol] of [
    [1, LEGACY],
    [2, MODERN],
  ]) {
    const { url, metrics } = await serveDesk(major);
    const { client, agent, task } = await connected(major, protocol, url);
    for (const fault of ["none", "error", "invalid", "dependency"]) await task("find", { fault }, { optional: true });
    if (protocol === LEGACY) await client.ping();
    const { run, approval } = instrumentWorkflow({ workflow: "support", registry: agent.registry });
    await run(() => approval(() => true));
    await agent.audit();
    for (const { registry } of [metrics, agent])
      series.push(...(await samplesIn(registry)).map(({ labels }) => labels));
  }
  const ofMonitor = REFERENCE.filter(({ exporter }) => exporter === "monitor").flatMap((family) =>
    familyParts(family).map(({ name, le }) => ({ ...family.labels, __name__: name, ...(le && { le }) })),
  );
  return [...series, ...ofMonitor].map((labels) => ({ ...labels, job: "", instance: "" }));
}

function unserved(expressions, recorded, series) {
  return expressions.flatMap(findSelectors).flatMap(({ selector: { matchers } }) => {
    const named = matchers.filter(({ name }) => name === "__name__");
    if ([...recorded].some((__name__) => matchesAll(named, { __name__ })) || FROM_ELSEWHERE.test(named[0]?.value))
      return [];
    const spelt = matchers.filter(({ name }) => SPELT.includes(name));
    const isServed = series.some((labels) => matchesAll(spelt, labels) && matchers.every(({ name }) => name in labels));
    return isServed ? [] : matchers.map(formatMatcher).join();
  });
}

test("every series that monitoring/ reads can be had in production", async () => {
  const { rules } = loadRules([join(ROOT, "monitoring/rules/*.yml")], 3);
  const dashboard = readDashboard(parseYaml(readSource(join(ROOT, "monitoring/dashboard.json"))));
  const [bindings] = variableSettings(dashboard, 60_000, 3);
  const drawn = dashboard.panels.flatMap(({ queries }) => queries.map(({ text }) => parse(fillIn(text, bindings), 3)));
  const recorded = new Set(rules.filter(({ kind }) => kind === "record").map(({ name }) => name));
  const series = await productionSeries();
  expect(Math.min(rules.length, drawn.length)).toBeGreaterThan(5);
  expect(unserved([...rules.map(({ expr }) => expr), ...drawn], recorded, series)).toEqual([]);

  const strangers = [
    "mcp_edge_total",
    'mcp_requests_total{replica="a"}',
    'mcp_client_requests_total{method="initialize"}',
  ];
  expect(
    unserved(
      strangers.map((text) => parse(text, 3)),
      recorded,
      series,
    ),
  ).toHaveLength(3);
});
