import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { routingFindings } from "../../../src/prometheus/routing/findings.js";
import { loadRouting } from "../../../src/prometheus/routing/load.js";
import { SiblingIndex } from "../../../src/prometheus/routing/sibling-index.js";

const MATCHERS = ['a="x"', 'a="y"', 'a=""', 'a=~"x|y"', 'a=~".*"', 'a=~"x.*"', 'b="x"', 'b=~"x|z"', 'b!="x"'];
const fields = { continue: fc.boolean(), matchers: fc.array(fc.constantFrom(...MATCHERS), { maxLength: 2 }) };
const trees = fc.array(fc.record({ ...fields, routes: fc.array(fc.record(fields), { maxLength: 5 }) }));

test("filing the siblings finds what comparing every pair does", () => {
  const configs = fc.sample(trees, { seed: 1, numRuns: 200 }).map((routes) => {
    const text = JSON.stringify({ route: { receiver: "r", routes }, receivers: [{ name: "r" }] }, null, 1);
    return loadRouting({ file: "alertmanager.yml", text });
  });
  const findings = () => configs.flatMap((config) => routingFindings(config, 0));
  const filed = findings();
  vi.spyOn(SiblingIndex.prototype, "near").mockImplementation(function () {
    return [...this.order.keys()];
  });
  expect(filed).toEqual(findings());
  expect(filed.filter(({ message }) => message.includes("taken first")).length).toBeGreaterThan(100);
});
