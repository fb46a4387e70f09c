import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import * as v2 from "@modelcontextprotocol/client";
import { StdioClientTransport as Stdio2 } from "@modelcontextprotocol/client/stdio";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as Http1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { Registry } from "prom-client";
import { onTestFinished } from "vitest";
import { LEGACY, MODERN } from "../../../src/mcp/protocol/versions.js";
import { instrumentClient } from "../../../src/production/wrappers/client.js";
import { serverMetrics } from "../../../src/production/wrappers/server.js";
import { listenOnLoopback } from "../../../src/real/stack/loopback.js";
import { desk } from "./desk.js";

const DESK = fileURLToPath(new URL("desk.js", import.meta.url));

/** The SDK of the client, that of the server, and the protocol. */
export const PAIRS = [
  [1, 1, LEGACY],
  [2, 1, LEGACY],
  [1, 2, LEGACY],
  [2, 2, MODERN],
];

/** The desk over HTTP. `state.refusal` is `[status, headers, body]`, for every POST. */
export async function serveDesk(major, state = {}, options = {}) {
  const metrics = serverMetrics({ server: "desk", registry: new Registry(), ...options });
  const sessions = new Map();
  const servers = [];
  const handler = createMcpHandler(() => desk(2, metrics, state));
  const withSessions = async (request, response) => {
    let transport = sessions.get(request.headers["mcp-session-id"]);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        enableJsonResponse: true,
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => sessions.set(id, transport),
      });
      servers.push(desk(1, metrics, state));
      await servers.at(-1).connect(transport);
    }
    await transport.handleRequest(request, response);
  };
  const serve = major === 1 ? withSessions : toNodeHandler(handler);
  const http = createServer((request, response) =>
    metrics.http(request, response, () => {
      if (!state.refusal || request.method !== "POST") return serve(request, response);
      response.writeHead(...state.refusal.slice(0, 2)).end(state.refusal[2]);
    }),
  );
  const { url, close } = await listenOnLoopback(http);
  onTestFinished(close);
  const signal = () => (major === 1 ? servers.at(-1).sendToolListChanged() : handler.notify.toolsChanged());
  return { url: `${url}/mcp`, metrics, state, signal, http, close };
}

/** An instrumented client that has not connected yet. `where` is a URL, or the SDK of a desk on stdio. */
export function agentOf(major, protocol, where, { onChanged = () => {}, ...options } = {}) {
  const settings = {
    listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged } },
    ...(protocol === MODERN && { versionNegotiation: { mode: "auto" } }),
  };
  const client = new (major === 1 ? Client1 : v2.Client)({ name: "agent-1", version: "1.0.0" }, settings);
  const agent = instrumentClient(client, { server: "desk", workflow: "support", registry: new Registry(), ...options });
  onTestFinished(() => client.close());
  const transport =
    typeof where === "string"
      ? new (major === 1 ? Http1 : v2.StreamableHTTPClientTransport)(new URL(where), { fetch: agent.fetch })
      : new (major === 1 ? Stdio1 : Stdio2)({ command: process.execPath, args: [DESK, String(where)] });
  const call = (name, args = {}, options = {}) => {
    const params = { name, arguments: args };
    return major === 1 ? client.callTool(params, undefined, options) : client.callTool(params, options);
  };
  const refresh = async () => agent.offer((await client.listTools()).tools);
  const task = (tool, args, { timeout, ...more } = {}) =>
    agent.task({ tool, ...more }, () => call(tool, args, { timeout })).catch((error) => error);
  return { client, agent, transport, call, refresh, task };
}

export async function connected(...args) {
  const host = agentOf(...args);
  await host.client.connect(host.transport);
  await host.agent.listening();
  await host.refresh();
  return host;
}

/** Every sample in a registry, without the labels that are empty, as in Prometheus. */
export async function samplesIn(registry) {
  return (await registry.getMetricsAsJSON()).flatMap(({ name, values }) =>
    values.map(({ metricName = name, labels, value }) => ({
      value,
      labels: Object.fromEntries(
        Object.entries({ __name__: metricName, ...labels }).flatMap(([key, text]) =>
          text === "" ? [] : [[key, String(text)]],
        ),
      ),
    })),
  );
}

/** The values of one metric that are above 0, summed by these labels. */
export async function totals(registry, name, ...by) {
  const sums = {};
  for (const { labels, value } of await samplesIn(registry)) {
    const key = by.flatMap((label) => labels[label] ?? []).join(" ");
    if (labels.__name__ === name && value !== 0) sums[key] = (sums[key] ?? 0) + value;
  }
  return sums;
}
