// It is only compiled.
import { createServer } from "node:http";
import * as v2 from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { McpServer as McpServer1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { createMcpHandler, McpServer, Server } from "@modelcontextprotocol/server";
import { MeterProvider } from "@opentelemetry/sdk-metrics";
import { BasicTracerProvider, NoopSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { instrumentClient, instrumentWorkflow } from "mcp-firedrill/client";
import { serverMetrics } from "mcp-firedrill/server";
import { TailSampler } from "mcp-firedrill/traces";
import { Registry } from "prom-client";

const info = { name: "typed", version: "1" };
const metrics = serverMetrics({ server: "desk", registry: new Registry() });
metrics.instrument(new McpServer1(info)).isConnected();
metrics.instrument(new Server(info)).getCapabilities();
metrics.fetch(createMcpHandler(() => metrics.instrument(new McpServer(info))).fetch);
createServer(metrics.http);
// @ts-expect-error It is no server.
metrics.instrument({});

const url = new URL("http://127.0.0.1/mcp");
for (const client of [new Client(info), new v2.Client(info)]) {
  const agent = instrumentClient(client, { server: "desk", workflow: "support" });
  new StreamableHTTPClientTransport(url, { fetch: agent.fetch });
  new v2.StreamableHTTPClientTransport(url, { fetch: agent.fetch });
  agent.offer((await client.listTools()).tools);
  (await agent.task({ tool: "find", isRight: (total) => total > 0 }, async () => 1)) satisfies number;
}
new BasicTracerProvider({ spanProcessors: [new TailSampler(new NoopSpanProcessor())] });

await serverMetrics({ server: "desk", isCallersMistake: ({ error }) => error?.code === 1 }).registry.metrics();
metrics.dependency("db", { classify: (error) => (error instanceof RangeError ? "answer" : undefined) });
const workflow = instrumentWorkflow({ workflow: "support", meter: new MeterProvider().getMeter("typed") });
workflow.registry satisfies undefined;
(await workflow.run(async () => 1, { isRight: (total) => total > 0 })) satisfies number;
// @ts-expect-error An option is misspelt.
serverMetrics({ server: "desk", registery: new Registry() });
