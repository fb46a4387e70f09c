// A server on the newest protocol, with our own wrappers. Calibration must find what their profile says.
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { Registry } from "prom-client";
import { expect, test } from "vitest";
import { z } from "zod";
import { serverMetrics } from "../../../src/production/wrappers/server.js";
import { listening } from "../../real/drill/support.js";
import { BARE, backend, FAILING, LOOKUP, RAISING, team } from "./shop.js";

async function wrapped(dependencyUrl) {
  const metrics = serverMetrics({ server: "shop", registry: new Registry() });
  const orders = metrics.dependency("orders");
  const annotations = { readOnlyHint: true };
  async function lookup({ id }) {
    const { ok } = await orders(() => fetch(dependencyUrl, { signal: AbortSignal.timeout(3000) }));
    if (!ok || id === "corrupt") throw new Error("no order");
    return { content: [], isError: id === "locked" };
  }
  const mcp = toNodeHandler(
    createMcpHandler(() => {
      const server = new McpServer({ name: "shop", version: "1" });
      server.registerTool("lookup", { inputSchema: z.object({ id: z.string() }), annotations }, lookup);
      server.registerTool("hours", { annotations }, () => ({ content: [] }));
      return metrics.instrument(server);
    }),
  );
  return {
    url: await listening((request, response) => metrics.http(request, response, () => mcp(request, response))),
    page: await listening(async (_, response) => response.end(await metrics.registry.metrics())),
  };
}

test("the reference profile replays on a server with the wrappers", async () => {
  const [dependency, us] = [await backend(), team(`${BARE}profiles: [reference]\n`)];
  const server = await wrapped(dependency.url);
  const options = [...LOOKUP, ...FAILING, ...RAISING, ...dependency.options];
  const { json } = await us.calibrate(server, ...options, "--json");
  const confirmed = json.families.filter(({ declaration }) => declaration === "confirmed").map(({ name }) => name);
  expect(confirmed).toEqual(
    expect.arrayContaining(["mcp_requests_total", "mcp_http_requests_total", "mcp_downstream_duration_seconds"]),
  );
  expect([us.config().profiles, us.config().metrics]).toEqual([["reference"], undefined]);
  // It takes a handshake too, so the scenarios about sessions stay in.
  expect(us.config().protocols).toEqual(["2025-11-25", "2026-07-28"]);
  const checked = await us.calibrate(server, ...options, "--check");
  expect(checked.code, checked.stdout).toBe(0);
});
