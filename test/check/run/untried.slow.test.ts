// A failure that calibration never caused settles nothing for the rules that would count it.
import { join } from "node:path";
import { expect, test } from "vitest";
import { runScenarios } from "../../../src/testing/run-scenarios.js";
import { folderWith } from "../../support/cli.js";

const SORTED = "count: http, labels: { is: { ok: good, else: bad } }";
const CALLS = "count: handler, labels: { is: { ok: good, else: bad } }";

test.each([
  [SORTED, "[]", "not-ready", '{is="bad"}', "pass"],
  [SORTED, "[5xx]", "not-ready", '{is="bad"}', "unknown"],
  [SORTED, "[5xx]", "token-expired", '{is="bad"}', "pass"],
  ["count: http, when: protocol_error", "[]", "token-expired", "", "fail"],
  ["count: http, when: protocol_error", "[4xx]", "token-expired", "", "unknown"],
  [CALLS, "[raised]", "dependency-fails", '{is="bad"}', "pass"],
  [CALLS, "[dependency_error]", "dependency-fails", '{is="bad"}', "unknown"],
  [CALLS, "[is_error]", "tool-error", '{is="bad"}', "unknown"],
])("{ %s } with %s untried, under %s", async (declaration, untried, fault, selector, status) => {
  const rule = `{ alert: A, expr: 'sum(rate(a_total${selector}[5m])) > 0.1', labels: { severity: page } }`;
  const folder = folderWith({
    "firedrill.yaml": `rules: rules.yml\nprotocols: [2025-11-25]\nmetrics: { a_total: { ${declaration}, untried: ${untried} } }`,
    "rules.yml": `groups: [{ name: g, rules: [${rule}] }]`,
    "case.yaml": `faults: [{ fault: ${fault} }]\nexpect: [{ page: service }]`,
  });
  const report = await runScenarios({ config: join(folder, "firedrill.yaml"), scenarios: [join(folder, "case.yaml")] });
  expect(report.status).toBe(status);
});
