import { execFileSync } from "node:child_process";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Registry } from "prom-client";
import { expect, test, vi } from "vitest";
import { MODERN } from "../../../src/mcp/protocol/versions.js";
import { serverMetrics } from "../../../src/production/wrappers/server.js";
import { sdkServer } from "../../mcp/probe/servers/sdk.js";
import { ROOT } from "../../support/cli.js";
import { connected, PAIRS, serveDesk, totals } from "./support.js";

const fresh = () => serverMetrics({ server: "desk", registry: new Registry() });

async function linkedTo(server) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: "c", version: "1" });
  await server.connect(far);
  await client.connect(near);
  return client;
}

test.each([1, 2])("a flood of made-up names leaves room for the real tool of an McpServer of SDK %i", async (major) => {
  const metrics = fresh();
  const client = await linkedTo(metrics.instrument(metrics.instrument(sdkServer(major))));
  await client.listTools();
  for (let i = 0; i < 400; i++) {
    await client.callTool({ name: i === 0 ? "x".repeat(200) : `junk_${i}` }).catch(() => {});
    await client.request({ method: `junk/${i}` }, {}).catch(() => {});
  }
  await client.callTool({ name: "echo", arguments: {} });
  const counts = await totals(metrics.registry, "mcp_requests_total", "method", "tool", "outcome");
  expect(counts).toMatchObject({
    "tools/call echo caller_error": 1,
    "tools/call other unknown_tool": 380,
    "other protocol_error": 380,
  });
  expect(Object.keys(counts)).toHaveLength(45);
  expect(await totals(metrics.registry, "mcp_firedrill_dropped_updates_total")).toEqual({});
});

test.each(PAIRS)(
  "client %i and server %i on %s pass traffic on unchanged while every metric throws",
  async (major, serverMajor, protocol) => {
    vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    const { url, metrics, state } = await serveDesk(serverMajor, { calls: [] });
    const { agent, task } = await connected(major, protocol, url);
    const broken = vi.fn(() => {
      throw new Error("broken");
    });
    for (const { registry } of [metrics, agent])
      for (const metric of registry.getMetricsAsArray()) Object.assign(metric, { inc: broken, observe: broken });
    expect(await task("find", { text: "世界" })).toMatchObject({ structuredContent: { total: 1 } });
    expect(await task("gone")).toMatchObject({ code: -32602 });
    expect(state.calls[0]).toEqual({ name: "find", arguments: { text: "世界" } });
    expect(broken).toHaveBeenCalled();
  },
);

test("a request is in flight until its connection closes", async () => {
  const { url, metrics } = await serveDesk(2);
  const { client, task } = await connected(2, MODERN, url);
  const inFlight = () =>
    expect.poll(() => totals(metrics.registry, "mcp_inflight_requests", "method"), { timeout: 30_000 });
  void task("find", { fault: "hang" });
  await inFlight().toEqual({ "tools/call": 1 });
  await client.close();
  await inFlight().toEqual({});
});

test("counts refusals by their challenge, as middleware and around a fetch handler", async () => {
  const scope = { "WWW-Authenticate": 'Bearer error="insufficient_scope"' };
  const { url, state, metrics } = await serveDesk(2);
  const other = fresh();
  const handler = other.fetch((_, [status, headers]) => new Response(null, { status, headers }));
  for (const refusal of [
    [401, {}],
    [403, {}],
    [403, scope],
  ]) {
    state.refusal = refusal;
    for (const headers of [{}, { "user-agent": "mcp-firedrill-probe/1 (side check)" }]) {
      await fetch(url, { method: "POST", headers });
      await handler(new Request(url, { headers }), refusal);
    }
  }
  for (const { registry } of [metrics, other]) {
    expect(await totals(registry, "mcp_auth_failures_total", "reason_class")).toEqual({
      invalid_token: 1,
      forbidden: 1,
      insufficient_scope: 1,
    });
  }
  await expect(handler(new Request(url))).rejects.toThrow();
  expect(await totals(other.registry, "mcp_http_requests_total", "code")).toEqual({ 401: 1, 403: 2, 500: 1 });
});

test("a dependency's call ends as its value or its error says", async () => {
  const metrics = fresh();
  const call = metrics.dependency("db");
  await call(() => new Response(null, { status: 429 }));
  for (const error of [{ code: "ETIMEDOUT" }, { cause: { name: "HeadersTimeoutError" } }, null])
    await expect(call(() => Promise.reject(error))).rejects.toBe(error);
  expect(await totals(metrics.registry, "mcp_downstream_duration_seconds_count", "outcome")).toEqual({
    rate_limited: 1,
    dependency_timeout: 2,
    transport_error: 1,
  });
});

test("the entry points load no SDK, validator or parser", () => {
  const hook = `export function load(url, context, next) { process.getBuiltinModule('fs').writeSync(1, url + ' '); return next(url, context); }`;
  const script = `(await import("node:module")).register(${JSON.stringify(`data:text/javascript,${hook}`)});
    for (const entry of ["server", "client", "traces"]) await import("mcp-firedrill/" + entry);`;
  const loaded = String(execFileSync(process.execPath, ["--input-type=module", "-e", script], { cwd: ROOT }));
  const packages = new Set(loaded.match(/(?<=node_modules\/)(@[^/]+\/)?[^/]+/g));
  expect([...packages].sort()).toEqual(["@opentelemetry/api", "canonicalize", "prom-client"]);
});
