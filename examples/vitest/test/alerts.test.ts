import { defineFault, defineScenario, run, textResult } from "mcp-firedrill";
import { testScenarios } from "mcp-firedrill/vitest";
import { expect, test } from "vitest";

const emptyOrders = defineFault({
  name: "empty-orders",
  layer: "handler",
  arm: () => (exchange) => {
    if (exchange.tool !== "search_orders") return undefined;
    const nothing = { orders: [] };
    return { result: (result) => ({ ...result, ...textResult(JSON.stringify(nothing)), structuredContent: nothing }) };
  },
});

const indexLost = defineScenario({
  name: "order-index-lost",
  about: "Every search succeeds, and finds nothing.",
  faults: [{ fault: emptyOrders }],
  expect: [{ status: { synthetic_ok: true }, outcome: "wrong_answer" }, { page: "workflow" }, { quiet: "service" }],
});

testScenarios({ scenarios: ["healthy", "expired-credentials", "stale-catalog-after-rename", indexLost] });

test("calls that time out page the platform team, and not the assistants' team", async () => {
  const report = await run({
    scenarios: [{ name: "stuck", faults: [{ fault: "slow-handler", by: "40s" }], expect: [{ page: "service" }] }],
  });
  expect(report).toPassDrill();
  expect(report).toHaveFired("SyntheticCallFailing", { within: "6m" });
  expect(report).not.toHaveFired("AssistantTasksFailing");
});
