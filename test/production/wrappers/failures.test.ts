// Whose failure it is, and of which class.
import { createServer } from "node:http";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Registry } from "prom-client";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { instrumentClient } from "../../../src/production/wrappers/client.js";
import { serverMetrics } from "../../../src/production/wrappers/server.js";
import { listenOnLoopback } from "../../../src/real/stack/loopback.js";
import { sdkServer } from "../../mcp/probe/servers/sdk.js";
import { connected, PAIRS, serveDesk, totals } from "./support.js";

const errorWith = (fields, message = "It failed.") => Object.assign(new Error(message), fields);

async function outcomeOfThrowing(error, options) {
  const metrics = serverMetrics({ server: "desk", registry: new Registry() });
  await expect(metrics.dependency("db", options)(() => Promise.reject(error))).rejects.toBe(error);
  return Object.keys(await totals(metrics.registry, "mcp_downstream_duration_seconds_count", "outcome")).join();
}

describe("a dependency's error", () => {
  const circular = errorWith({});
  circular.cause = circular;

  test.each([
    new Error("no invoice named timeout-report"),
    new Error("the deadline for refunds has passed"),
    errorWith({ name: "InvalidTimeoutSettingError", code: "ERR_INVALID_DEADLINE" }),
    errorWith({ code: "ECONNABORTED" }),
    errorWith({ code: 4 }),
    "timed out",
    null,
    circular,
  ])("is no timeout for what it says: %s", async (error) => {
    expect(await outcomeOfThrowing(error)).toBe("transport_error");
  });

  // As each driver's source makes them.
  test.each(
    Object.entries({
      "a socket, got, ioredis": errorWith({ code: "ETIMEDOUT" }),
      "undici, under fetch": new TypeError("fetch failed", { cause: errorWith({ name: "HeadersTimeoutError" }) }),
      "the AWS SDK": errorWith({ name: "TimeoutError" }),
      "node-redis, tarn": new (class ConnectionTimeoutError extends Error {})(),
      axios: errorWith({ isAxiosError: true, code: "ECONNABORTED" }),
      pg: errorWith({ name: "error", code: "57014" }),
      mysql2: errorWith({ code: "PROTOCOL_SEQUENCE_TIMEOUT" }),
      mongodb: errorWith({ name: "MongoServerError", code: 50, codeName: "MaxTimeMSExpired" }),
      "grpc-js": errorWith({ code: 4, details: "", metadata: {} }),
      "a wrapper's wrapper": new Error("", { cause: new Error("", { cause: { code: "ETIMEDOUT" } }) }),
    }),
  )("is a timeout by the name or code of %s", async (_, error) => {
    expect(await outcomeOfThrowing(error)).toBe("dependency_timeout");
  });

  test("is a timeout when a real fetch, or a real MCP client of either SDK, gives up", async () => {
    const silent = await listenOnLoopback(createServer(() => {}));
    onTestFinished(silent.close);
    const errors = [await fetch(silent.url, { signal: AbortSignal.timeout(5) }).catch((error) => error)];
    for (const [major, server, protocol] of [PAIRS[0], PAIRS[3]]) {
      const { task } = await connected(major, protocol, (await serveDesk(server)).url);
      errors.push(await task("find", { fault: "hang" }, { timeout: 5 }));
    }
    for (const error of errors) expect(await outcomeOfThrowing(error)).toBe("dependency_timeout");
  });

  test.each([
    [() => "answer", "protocol_error"],
    [() => "failure", "transport_error"],
    [() => undefined, "dependency_timeout"],
    [() => "toString", "dependency_timeout"],
    [(error) => error.no.such, "dependency_timeout"],
  ])("is what the application's %s says: %s", async (classify, outcome) => {
    vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    expect(await outcomeOfThrowing(errorWith({ code: "ETIMEDOUT" }), { classify })).toBe(outcome);
  });
});

describe.each([1, 2])("a failed call to an McpServer of SDK %i", (major) => {
  /** The call's outcome for the server, and for the client. `reply` is what the tool does. */
  async function outcomesOf(name, args, { reply, ...hooks } = {}) {
    const registry = new Registry();
    const server = sdkServer(major);
    const metrics = serverMetrics({ server: "desk", registry, ...hooks });
    const database = metrics.dependency("db");
    server.registerTool("lookup", { outputSchema: z.object({ total: z.number() }) }, () => reply(database));
    server.registerTool("retired", {}, () => reply()).disable();
    const client = new Client({ name: "c", version: "1" });
    instrumentClient(client, { server: "desk", workflow: "support", registry, ...hooks });
    const [near, far] = InMemoryTransport.createLinkedPair();
    await metrics.instrument(server).connect(far);
    await client.connect(near);
    await client.callTool({ name, arguments: args }).catch(() => {});
    await client.close();
    const counts = await Promise.all(
      ["mcp_requests_total", "mcp_client_requests_total"].map((family) => totals(registry, family, "tool", "outcome")),
    );
    return counts.map((count) => Object.keys(count).find((key) => key !== "ok"));
  }
  const both = (outcome) => [outcome, outcome];
  const failing = (text, more) => () => ({ isError: true, content: [{ type: "text", text }], ...more });

  test("is its caller's mistake if the arguments don't fit, unless the hook says not", async () => {
    expect(await outcomesOf("echo", { text: 7 })).toEqual(both("echo caller_error"));
    expect(await outcomesOf("echo", { text: 7 }, { isCallersMistake: () => false })).toEqual(both("echo tool_error"));
  });

  test.each([
    "No such tool: hammer is not in the warehouse",
    "The CLI said: tool ffmpeg not found",
    "Export failed: tool not found",
    "Input validation error: Invalid arguments for tool upstream: bad id",
    "Invalid arguments",
  ])("is the tool's failure, though it says %j", async (text) => {
    expect(await outcomesOf("lookup", {}, { reply: failing(text) })).toEqual(both("lookup tool_error"));
  });

  test.each([
    { content: [], structuredContent: { total: "many" } },
    { content: 7, structuredContent: { total: 1 } },
  ])("is the server's failure when the SDK refuses the tool's result, %j", async (result) => {
    for (const outcome of await outcomesOf("lookup", {}, { reply: () => result }))
      expect(outcome).toMatch(/^lookup (tool|protocol)_error$/);
  });

  test("is what the hook says, which sees the result", async () => {
    const isCallersMistake = ({ tool, result }) => tool === "lookup" && result?._meta?.reason === "not_found";
    const reply = failing("No such invoice.", { _meta: { reason: "not_found" } });
    expect(await outcomesOf("lookup", {}, { reply, isCallersMistake })).toEqual(both("lookup caller_error"));
    expect(await outcomesOf("gone", {}, { isCallersMistake: () => true })).toEqual(both("gone unknown_tool"));
  });

  test("is the server's failure when the server has disabled the tool", async () => {
    for (const outcome of await outcomesOf("retired", {})) expect(outcome).toMatch(/^retired (tool|protocol)_error$/);
  });

  test.each([
    ["refuses the connection", () => Promise.reject(errorWith({ code: "ECONNREFUSED" })), "tool_error"],
    ["answers 503", () => new Response(null, { status: 503 }), "tool_error"],
    ["answers 504", () => new Response(null, { status: 504 }), "tool_error"],
    ["refuses the server's credentials", () => new Response(null, { status: 401 }), "tool_error"],
    ["answers 404", () => new Response(null, { status: 404 }), "caller_error"],
  ])("that the hook excuses, when its dependency %s", async (_, call, outcome) => {
    const reply = (database) => database(call).then(failing("No such invoice."), failing("No such invoice."));
    const [onServer] = await outcomesOf("lookup", {}, { reply, isCallersMistake: () => true });
    expect(onServer).toBe(`lookup ${outcome}`);
  });

  test("stays a failure if the hook gives a promise", async () => {
    const hooks = { reply: failing("It failed."), isCallersMistake: async () => false };
    expect(await outcomesOf("lookup", {}, hooks)).toEqual(both("lookup tool_error"));
  });
});

test.each(PAIRS)(
  "client %i and server %i on %s take invalid params for a mistake, which fails the task",
  async (major, server, protocol) => {
    const { url, metrics } = await serveDesk(server);
    const { agent, task } = await connected(major, protocol, url);
    await task("find", { fault: "unfit" });
    expect(await totals(metrics.registry, "mcp_requests_total", "outcome")).toHaveProperty("caller_error", 1);
    expect(await totals(agent.registry, "mcp_client_requests_total", "outcome")).toHaveProperty("caller_error", 1);
    expect(await totals(agent.registry, "agent_workflow_outcomes_total", "outcome")).toEqual({ protocol_error: 1 });
  },
);
