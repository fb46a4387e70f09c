import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { LEGACY, MODERN } from "../../../src/mcp/protocol/versions.js";
import { firedrill, folderWith } from "../../support/cli.js";
import { sdkServer } from "./servers/sdk.js";
import { checkOf, fixture, GREEN, listen, reference } from "./support.js";

const thorough = {
  everyList: true,
  sideChecksEvery: 0,
  call: { tool: "echo", arguments: { text: " 世界 {{nonce}}" }, expect: { text: " 世界 {{nonce}}" } },
};

test.each([
  ["everything", [], ["--call", "get-structured-content", "--arguments", '{"location":"Chicago"}']],
  ["memory", [], ["--call", "read_graph", "--expect", '{"entities":[]}']],
  ["filesystem", ["."], ["--call", "list_directory", "--arguments", '{"path":"."}', "--expect", "manifest.yaml"]],
])("the %s server passes the gate with its own snapshot", async (name, args, call) => {
  const cwd = folderWith();
  const settings = { cwd, env: { MEMORY_FILE_PATH: join(cwd, "memory") } };
  const server = ["--timeout", "1m", "--", process.execPath, reference(name), ...args];
  expect(await firedrill(["snapshot", "-o", "manifest.yaml", ...server], settings)).toMatchObject({ code: 0 });
  const { code, json } = await firedrill(
    ["probe", "--json", "--manifest", "manifest.yaml", ...call, ...server],
    settings,
  );
  expect(json).toMatchObject({ ...GREEN, findings: [] });
  expect(code).toBe(0);
  expect((await firedrill(["digest", "manifest.yaml"], settings)).stdout.trim()).toBe(json.tools_digest);
});

test.each([
  ["streamableHttp", "/mcp", ["session_unrecoverable"]],
  ["sse", "/sse", []],
])("the everything server is green over %s", async (transport, path, findings) => {
  const server = spawn(process.execPath, ["-r", fixture("on-loopback.cjs"), reference("everything"), transport], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  onTestFinished(() => server.kill("SIGKILL"));
  let port = "";
  while (!port) port = /port (\d+)/.exec(await once(server.stdout, "data"))?.[1];
  const url = `http://127.0.0.1:${port}${path}`;
  const echo = { tool: "echo", arguments: { message: "{{nonce}}" }, expect: "Echo: {{nonce}}" };
  expect(await checkOf(url, { ...thorough, call: echo })).toMatchObject({ ...GREEN, findings });
  const slow = { tool: "trigger-long-running-operation", arguments: { duration: 0.9, steps: 3 } };
  expect(await checkOf(url, { protocol: "2024-11-05", call: slow })).toMatchObject({
    ...GREEN,
    protocol: "2024-11-05",
    findings: [],
  });
});

test.each([
  ["1", undefined, LEGACY],
  ["2", undefined, MODERN],
  ["2", LEGACY, LEGACY],
])("SDK %s is green on stdio, asked for %s", async (major, protocol, agreed) => {
  const check = await checkOf([fixture("sdk.js"), major], { ...thorough, protocol });
  expect(check).toMatchObject({ ...GREEN, protocol: agreed, findings: [], stdio: { starts: 1, exits: 0 } });
});

test.each([false, true])(
  "SDK 1 is green over HTTP, with JSON replies %s, and is left with no session",
  async (enableJsonResponse) => {
    const sessions = new Map();
    const url = await listen(async (request, response) => {
      const id = request.headers["mcp-session-id"];
      if (id) return sessions.get(id)?.handleRequest(request, response) ?? response.writeHead(404).end();
      const transport = new StreamableHTTPServerTransport({
        enableJsonResponse,
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (fresh) => sessions.set(fresh, transport),
        onsessionclosed: (old) => sessions.delete(old),
      });
      await sdkServer(1).connect(transport);
      return transport.handleRequest(request, response);
    });
    expect(await checkOf(url, thorough)).toMatchObject({ ...GREEN, protocol: LEGACY, findings: [] });
    expect(sessions.size).toBe(0);
  },
);

test.each([
  [undefined, MODERN],
  [LEGACY, LEGACY],
  ["2025-03-26", "2025-03-26"],
])("SDK 2 is green over HTTP, asked for %s", async (protocol, agreed) => {
  const url = await listen(toNodeHandler(createMcpHandler(() => sdkServer(2))));
  expect(await checkOf(url, { ...thorough, protocol })).toMatchObject({ ...GREEN, protocol: agreed, findings: [] });
});
