import { expect, test } from "vitest";
import { conformance } from "../../support/conformance.js";
import { has } from "../../support/needs.js";
import { everything, proxied, staging } from "../drill/support.js";

test.skipIf(!has.conformance).each([
  ["the everything server", "2025-11-25", everything],
  ["a fake", "2026-07-28", async () => (await staging()).url],
])("the official conformance results of %s on %s are the same through the proxy", async (_, protocol, start) => {
  const direct = await start();
  const resultsAt = async (url) =>
    Object.entries(await conformance(url, protocol))
      .flatMap(([scenario, checks]) => checks.map(({ id, status }) => `${scenario} ${id} ${status}`))
      .sort();
  const [without, through] = await Promise.all([resultsAt(direct), resultsAt((await proxied(direct)).url)]);
  expect(through).toEqual(without);
  expect(without.filter((result) => result.endsWith("SUCCESS")).length).toBeGreaterThan(20);
});
