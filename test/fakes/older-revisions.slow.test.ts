import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { firedrill, folderWith, MAIN } from "../support/cli.js";
import { served } from "../support/serve.js";

const info = { name: "test", version: "1" };
const scenario = (text) => join(folderWith({ "s.yaml": `${text}\nexpect: [quiet]` }), "s.yaml");
const rpc = (id, method, params?) => ({ jsonrpc: "2.0", id, method, params });
const initialize = (protocolVersion) => rpc(0, "initialize", { protocolVersion, capabilities: {}, clientInfo: info });
const CALL = { name: "read_ticket", arguments: { ticketId: "T-1" } };
const NOTIFICATION = { jsonrpc: "2.0", method: "notifications/initialized" };
const BATCH = [NOTIFICATION, rpc("call", "tools/call", CALL), rpc(2, "ping"), 7, initialize("2025-03-26")];
const ANSWERS = [
  [2, "result"],
  [null, -32600],
  [0, -32600],
  ["call", "result"],
];
const answersIn = (responses) => responses.map(({ id, error }) => [id, error?.code ?? "result"]);

test("only a session of 2025-03-26 takes a batch over HTTP", async () => {
  const url = await served(scenario("server: { latency: 20ms }"));
  const post = (body, headers = {}) =>
    fetch(url, {
      method: "POST",
      headers: { accept: "application/json, text/event-stream", "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
    });
  const open = async (protocol) => ({
    "mcp-session-id": (await post(initialize(protocol))).headers.get("mcp-session-id"),
  });

  const session = await open("2025-03-26");
  expect(answersIn(await (await post(BATCH, session)).json())).toEqual(ANSWERS);
  expect((await post([NOTIFICATION], session)).status).toBe(202);
  expect((await post([], session)).status).toBe(400);
  for (const headers of [
    await open("2024-11-05"),
    await open("2025-06-18"),
    { "mcp-protocol-version": "2026-07-28" },
    {},
  ])
    expect((await post(BATCH, headers)).status).toBe(400);
});

test("a batch on stdio is answered in one line", () => {
  const linesAfter = (protocol) => {
    const input = [initialize(protocol), [NOTIFICATION], BATCH].map((line) => `${JSON.stringify(line)}\n`).join("");
    const args = [MAIN, "serve", scenario("server: { latency: 20ms }"), "--stdio"];
    const { stdout } = spawnSync(process.execPath, args, { input, encoding: "utf8" });
    return stdout
      .trim()
      .split("\n")
      .slice(1)
      .map((line) => JSON.parse(line));
  };
  expect(linesAfter("2025-03-26").map(answersIn)).toEqual([ANSWERS]);
  expect(linesAfter("2025-06-18").map(({ error }) => error.code)).toEqual([-32600, -32600]);
});

test("the SDK's HTTP+SSE client lists, calls and hears of a change, behind a gateway and a token", async () => {
  const url = await served(
    scenario(
      `
      server: { replicas: 2, protocols: [2024-11-05] }
      credentials: { token: s3cret }
      faults: [{ fault: tool-added, at: 0, flap: { on: 300ms, off: 300ms } }]`.replaceAll("      ", ""),
    ),
  );
  const sse = new URL("/sse", url);
  expect((await fetch(sse)).status).toBe(401);
  const heard = [];
  const client = new Client(info, {
    listChanged: { tools: { debounceMs: 0, onChanged: (_, tools) => heard.push(tools?.length) } },
  });
  await client.connect(new SSEClientTransport(sse, { requestInit: { headers: { authorization: "Bearer s3cret" } } }));
  onTestFinished(() => client.close());
  expect(await client.callTool(CALL)).toEqual({ content: [{ type: "text", text: expect.stringContaining("注文") }] });
  await vi.waitFor(() => expect(heard).toEqual(expect.arrayContaining([5, 6])), { timeout: 60_000 });
});

test("the probe finds its way to HTTP+SSE, which only a fake of 2024-11-05 has", async () => {
  const probe = async (...args) => firedrill(["probe", new URL("/sse", await served(...args)).href, "--json"]);
  expect((await probe()).json).toMatchObject({ contract_ok: true, outcome: "ok" });
  expect((await probe(scenario("server: { protocols: [2025-11-25] }"))).code).toBe(1);
});
