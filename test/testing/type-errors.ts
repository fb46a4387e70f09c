// Type-checked against the installed package by .ci/installed: each mistake here must be a compile error.
import { defineFault, defineScenario, run } from "mcp-firedrill";
import { MockServer } from "mcp-firedrill/msw";
import "mcp-firedrill/vitest";
import { expect } from "vitest";

const base = { name: "typed", expect: ["quiet" as const] };

defineScenario({ ...base, server: { pages: 2 }, faults: [{ fault: "slow-handler", by: "2s", share: 0.5, times: 3 }] });
defineScenario({ ...base, faults: [{ fault: "answer", layer: "edge", status: 410, headers: { sunset: "now" } }] });
defineScenario({ ...base, faults: [{ fault: "./quota.js#spent", with: { calls: 100 } }] });
// @ts-expect-error a general fault needs its layer
defineScenario({ ...base, faults: [{ fault: "answer", status: 410 }] });
// @ts-expect-error no such fault
defineScenario({ ...base, faults: [{ fault: "slow-handlers" }] });
// @ts-expect-error another fault's option
defineScenario({ ...base, faults: [{ fault: "token-expired", by: "2s" }] });
// @ts-expect-error a duration has a unit
defineScenario({ ...base, faults: [{ fault: "slow-handler", by: 2000 }] });
// @ts-expect-error no such owner
defineScenario({ ...base, expect: [{ page: "oncall" }] });
// @ts-expect-error not a number
defineScenario({ ...base, server: { pages: true } });
// @ts-expect-error no such layer
defineFault({ name: "mine", layer: "tcp", arm: () => () => undefined });
// @ts-expect-error a fault is not async
defineFault({ name: "mine", layer: "edge", arm: () => async () => ({ delay: 1 }) });
// @ts-expect-error no such way to end a stream
new MockServer().start({ fault: "stream-cut", how: "gently" });
// @ts-expect-error no such link
expect(await run()).toBreakAt("rules");
