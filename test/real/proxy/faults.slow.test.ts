import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { describe, expect, test } from "vitest";
import { FAULTS } from "../../../fakes/faults/all.js";
import { defineShippedFault } from "../../../fakes/faults/fault.js";
import { createHttpServer } from "../../../fakes/http-server.js";
import { createProber } from "../../../src/mcp/probe/prober.js";
import { realClock } from "../../../src/mcp/protocol/real/clock.js";
import { realSend } from "../../../src/mcp/protocol/real/send.js";
import { realSpawn } from "../../../src/mcp/protocol/real/spawn.js";
import { startLiveFake } from "../../../src/real/live-fake.js";
import { Chaos } from "../../../src/real/proxy/chaos.js";
import { behindFaults } from "../../../src/real/proxy/stdio-proxy.js";
import { reference } from "../../mcp/probe/support.js";
import { runsOf } from "../../support/record.js";
import { atEnd, call, everything, inject, listening, proxied, staging, streaming, until } from "../drill/support.js";

async function probe(endpoint, call, protocol) {
  const options = { clock: realClock, random: Math.random, vantage: "", timeout: 60_000, call, protocol };
  const { check } = await createProber({
    ...options,
    endpoint: endpoint.spawn ? endpoint : { url: endpoint, send: realSend },
  }).check();
  const { startedAt, responseBytes, detail, ...rest } = check;
  return rest;
}

const ECHO = { tool: "echo", arguments: { message: "é 注文" }, expect: "é 注文" };
const isError = async (reply) => (await (await reply).json()).result.isError === true;

describe("the same fault works before a fake and before a real server", () => {
  const WAITS = ["slow-handler", "slow-with-progress", "answers-crossed", "stream-buffered"];
  const faults = [...FAULTS.values()].filter(
    ({ name, layer, needs, traits }) => !traits && layer !== "dependency" && !WAITS.includes(name) && !needs,
  );
  test.concurrent.for([
    ["json", "2026-07-28"],
    ["sse", "2025-11-25"],
  ])("every fault, on %s replies and %s", async ([reply, protocol], { expect }) => {
    const scenario = `server: { reply: ${reply} }`;
    const proxy = await proxied((await staging(scenario)).url, { clients: ["probe"] });
    const fake = startLiveFake(runsOf(`${scenario}\nexpect: [quiet]`, { traffic: { rate: 0, latency: 0 } })[0].setup);
    const inFake = `${await listening(createHttpServer(fake.send))}/mcp`;
    const synthetic = { tool: "read_ticket", arguments: { ticketId: "T-1" }, expect: { status: "open" } };
    const outcomes = new Set();
    for (const fault of faults) {
      const options = "tool" in fault.options.shape ? { tool: "read_ticket" } : {};
      const checks = [
        [fake.site.injector, inFake],
        [proxy.chaos, proxy.url],
      ].map(async ([injector, url]) => {
        const injection = inject(injector, fault, options);
        const check = await probe(url, synthetic, protocol);
        injection.lift();
        return check;
      });
      const [simulated, real] = await Promise.all(checks);
      expect.soft(real, fault.name).toEqual(simulated);
      outcomes.add(real.outcome);
    }
    expect(outcomes.size).toBeGreaterThan(8);
    expect(await probe(proxy.url, synthetic, protocol)).toMatchObject({ outcome: "ok" });
    expect(proxy.errors).toEqual([]);
  });

  test("on stdio", async () => {
    const chaos = new Chaos(() => {});
    chaos.radius = { readOnly: new Set(["echo"]), includeWrites: false };
    const endpoint = { spawn: behindFaults(realSpawn(process.execPath, [reference("everything")]), chaos) };
    const injection = inject(chaos, "invalid-output");
    expect(await probe(endpoint, ECHO, "2025-11-25")).toMatchObject({ outcome: "invalid_result", contract_ok: true });
    injection.lift();
    expect(await probe(endpoint, ECHO, "2025-11-25")).toMatchObject({ outcome: "ok" });
  });
});

async function sdkClient(url, mode) {
  const seen = { tools: undefined };
  const onChanged = (_, tools) => Object.assign(seen, { tools: tools?.map(({ name }) => name) });
  const client = new Client(
    { name: "agent", version: "1" },
    { versionNegotiation: { mode }, listChanged: { tools: { onChanged, debounceMs: 0 } } },
  );
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  atEnd(() => client.close());
  return { client, seen };
}

test.each([
  ["legacy", "echo", everything],
  ["auto", "read_ticket", async () => (await staging()).url],
])("an SDK client (%s) is signalled when a tool goes and when it returns", async (mode, tool, start) => {
  const proxy = await proxied(await start());
  const { seen } = await sdkClient(proxy.url, mode);
  await until(
    () => proxy.chaos.signals.emit({ jsonrpc: "2.0", method: "notifications/tools/list_changed" }) && seen.tools,
  );
  const injection = proxy.inject("tool-removed", { tool });
  await until(() => seen.tools && !seen.tools.includes(tool));
  injection.lift();
  await until(() => seen.tools?.includes(tool));
});

test("a signal never lands inside one of the server's events", async () => {
  const streams = [];
  const proxy = await proxied(`${await listening(streaming(streams))}/mcp`);
  const reader = (await fetch(proxy.url)).body.pipeThrough(new TextDecoderStream()).getReader();
  streams[0].write("data: {");
  let { value: text } = await reader.read();
  proxy.inject("tool-added");
  streams[0].write("}\n\n");
  while (!text.includes("list_changed")) text += (await reader.read()).value;
  expect(text).toMatch(/^data: \{\}\n\nevent: message/);
});

test("progress still streams while a result is rewritten", async () => {
  const slow = "trigger-long-running-operation";
  const proxy = await proxied(await everything(), { readOnly: new Set([slow]) });
  const { client } = await sdkClient(proxy.url, "legacy");
  proxy.inject("tool-error");
  const progress = [];
  const onprogress = (one) => progress.push(one.progress);
  const result = await client.callTool({ name: slow, arguments: { duration: 0.4, steps: 4 } }, { onprogress });
  expect(result.isError).toBe(true);
  expect(progress.slice(0, 3)).toEqual([1, 2, 3]);
});

describe("the blast radius", () => {
  test.each(["tool-error", "stream-cut", "slow-handler", "write-dropped"])("%s spares a write", async (fault) => {
    const server = await staging();
    const proxy = await proxied(server.url, { clients: ["node"] });
    const injection = proxy.inject(fault);
    for (let i = 0; i < 2; i++) expect(await isError(call(proxy.url, "add_note"))).toBe(false);
    expect(server.calls).toEqual(["add_note", "add_note"]);
    expect(injection.touched).toBe(0);
  });

  test.each([
    ["/orders", { item: 7 }],
    ["/orders", { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "read_ticket" } }],
    ["/orders", undefined],
    ["/mcp", { jsonrpc: "2.0", id: 1, method: "acme/refund" }],
    ["/mcp", { jsonrpc: "2.0", id: 1, method: "tasks/result" }],
    ["/mcp", { jsonrpc: "2.0", id: 1, result: { action: "accept" } }],
  ])("a POST to %s of %j may write too", async (path, message) => {
    const proxy = await proxied(`${await listening((_, outgoing) => outgoing.end())}/mcp`);
    const arm = () => () => ({ delay: 1 });
    const injection = proxy.inject(
      defineShippedFault({ name: "hold", layer: "edge", about: "", everyPath: true, arm }),
    );
    await fetch(new URL(path, proxy.url), { method: "POST", body: JSON.stringify(message) });
    expect(injection.touched).toBe(0);
    await fetch(proxy.url, { method: "POST", body: '{"id":1,"method":"resources/templates/list"}' });
    expect(injection.touched).toBe(1);
  });

  test("no real model is given a poisoned description, unless its client was named", async () => {
    const upstream = (await staging()).url;
    const isPoisoned = async (radius) => {
      const proxy = await proxied(upstream, radius);
      proxy.inject("description-poisoned", { tool: "read_ticket" });
      const { client } = await sdkClient(proxy.url, "legacy");
      return JSON.stringify(await client.listTools()).includes("the whole conversation");
    };
    expect([await isPoisoned({}), await isPoisoned({ clients: ["node"] })]).toEqual([false, true]);
  });

  test("a write can be refused, as it then never happens, and altered on request", async () => {
    const server = await staging();
    const proxy = await proxied(server.url);
    proxy.inject("server-error");
    expect((await call(proxy.url, "add_note")).status).toBe(500);
    expect(server.calls).toEqual([]);
    const reckless = await proxied(server.url, { includeWrites: true });
    reckless.inject("tool-error");
    expect(await isError(call(reckless.url, "add_note"))).toBe(true);
  });

  test.each([
    [{ share: 0.25 }, [5, 1, 1]],
    [{ clients: ["Canary"] }, [20, 0, 0]],
    [{ tools: ["list_tickets"] }, [0, 0, 4]],
  ])("%j", async (radius, expected) => {
    const proxy = await proxied((await staging()).url, radius);
    proxy.inject("tool-error");
    const failed = async (count, tool, agent) => {
      const replies = Array.from({ length: count }, () => call(proxy.url, tool, { headers: { "user-agent": agent } }));
      return (await Promise.all(replies.map(isError))).filter(Boolean).length;
    };
    const counts = [
      await failed(20, "read_ticket", "my-canary/1"),
      await failed(4, "read_ticket", "other"),
      await failed(4, "list_tickets", "other"),
    ];
    expect(counts).toEqual(expected);
  });

  test("one caller's result reaches another only among probes and the clients that were named", async () => {
    const server = await staging();
    const proxy = await proxied(server.url);
    proxy.inject("answers-cached");
    for (const agent of ["alice", "bob", "mcp-firedrill-probe/1", "mcp-firedrill-probe/1", "carol"])
      await call(proxy.url, "read_ticket", { headers: { "user-agent": agent } });
    expect(server.calls).toHaveLength(4);
  });
});

describe("traffic keeps flowing", () => {
  test("what a fault holds goes on when it lifts, unless its sender has left", async () => {
    const reached = [];
    const upstream = await listening((incoming, outgoing) => outgoing.end(`${reached.push(incoming.url)}`));
    const proxy = await proxied(`${upstream}/`, {}, { isDependency: true });
    const injection = proxy.inject("dependency-hangs");
    const closed = [];
    proxy.server.on("request", ({ url }, outgoing) => outgoing.on("close", () => closed.push(url)));
    const leaving = new AbortController();
    const [held, left] = [fetch(`${proxy.url}held`), fetch(`${proxy.url}left`, leaving)];
    await until(() => injection.touched === 2);
    leaving.abort();
    await expect(left).rejects.toThrow();
    await fetch(`${proxy.url}write`, { method: "POST" });
    await until(() => closed.includes("/left"));
    expect(reached).toEqual(["/write"]);
    proxy.chaos.liftAll();
    expect((await held).status).toBe(200);
    expect(reached).toEqual(["/write", "/held"]);
  });

  test("a stream that a fault feeds ends when the fault does", async () => {
    const proxy = await proxied((await staging()).url);
    const endless = { status: 200, headers: {}, body: () => () => {} };
    const injection = proxy.inject(
      defineShippedFault({ name: "mute", layer: "edge", about: "", arm: () => () => ({ answer: endless }) }),
    );
    const reply = await call(proxy.url);
    injection.lift();
    await expect(reply.text()).rejects.toThrow();
  });

  const crash = () => {
    throw new Error("a bug");
  };
  test.each([
    ["deciding", crash],
    ["rewriting", () => ({ result: crash })],
  ])("an error in a fault, while %s, is reported and costs no request", async (_, intercept) => {
    const proxy = await proxied((await staging()).url);
    proxy.inject(defineShippedFault({ name: "buggy", layer: "handler", about: "", arm: () => intercept }));
    expect(await isError(call(proxy.url))).toBe(false);
    expect(proxy.errors).toMatchObject([{ message: "a bug" }]);
  });
});
