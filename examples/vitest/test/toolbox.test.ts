import { MockServer } from "mcp-firedrill/msw";
import { setupServer } from "msw/node";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { Toolbox } from "../src/toolbox.js";

const mcp = new MockServer();
const network = setupServer(...mcp.handlers);
let toolbox: Toolbox;

// Msw 2 and 3 have different names for this option.
const strict = { onUnhandledRequest: "error", onUnhandledFrame: "error" } as const;
beforeAll(() => network.listen(strict));
beforeEach(() => {
  toolbox = new Toolbox();
  return toolbox.connect(mcp.url);
});
afterEach(async () => {
  vi.useRealTimers();
  await toolbox.close();
  mcp.reset();
});
afterAll(() => network.close());

const readTicket = () => toolbox.call("read_ticket", { ticketId: "T-1" });

test.each(["token-expired", "tool-error", "invalid-output"] as const)("%s never reaches the model", async (fault) => {
  const started = mcp.start({ fault });
  expect(await readTicket()).toBe("read_ticket is unavailable");
  started.lift();
  expect(await readTicket()).toContain("subject");
});

test("a call that hangs is given up after ten seconds", async () => {
  vi.useFakeTimers();
  const slow = mcp.start({ fault: "slow-handler", by: "1m" });
  const answer = readTicket();
  await expect.poll(() => slow.touched, { timeout: 5000 }).toBe(1);
  await vi.advanceTimersByTimeAsync(10_000);
  expect(await answer).toBe("read_ticket is unavailable");
});

test("a renamed tool is picked up from the change signal", async () => {
  mcp.deploy({ rename: { search_orders: "find_orders" } });
  await expect.poll(() => toolbox.tools.map(({ name }) => name), { timeout: 30_000 }).toContain("find_orders");
});
