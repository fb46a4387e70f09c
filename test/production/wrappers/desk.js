// One small server on each SDK, with our wrapper and a switch for each way to fail. Run with 1 or 2, it serves stdio.
import { setTimeout as sleep } from "node:timers/promises";
import { Server as Server1 } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { Server as Server2 } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const outputSchema = { type: "object", properties: { total: { type: "integer" } }, required: ["total"] };
export const TOOLS = [
  { name: "status", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } },
  { name: "find", inputSchema: { type: "object" }, outputSchema },
];

const answer = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: value });

/** `state.fault` breaks the tool `find`, and so does an argument of that name. */
export function desk(major, metrics, state = {}) {
  const database = metrics.dependency("db");
  const server = new (major === 1 ? Server1 : Server2)(
    { name: "desk", version: "1.0.0" },
    { capabilities: { tools: { listChanged: true } } },
  );
  server.setRequestHandler(major === 1 ? ListToolsRequestSchema : "tools/list", () => ({
    tools: state.tools ?? TOOLS,
  }));
  server.setRequestHandler(major === 1 ? CallToolRequestSchema : "tools/call", async ({ params }) => {
    const { name, arguments: { fault = state.fault, text = "It failed." } = {} } = params;
    state.calls?.push(params);
    if (name === "status") return answer(state.report ? await state.report() : { well: true });
    if (name !== "find" || fault === "unknown")
      throw Object.assign(new Error(`Unknown tool: ${name}`), { code: -32602 });
    if (fault === "unfit") throw Object.assign(new Error("id must be a number"), { code: -32602 });
    if (fault === "hang") await new Promise(() => {});
    try {
      await database(() =>
        sleep(fault === "dependency" ? 1e4 : 1, 0, { signal: AbortSignal.timeout(fault === "dependency" ? 5 : 1e4) }),
      );
    } catch {
      return { isError: true, content: [{ type: "text", text }] };
    }
    if (fault === "error") return { isError: true, content: [{ type: "text", text }] };
    return answer(fault === "invalid" ? { total: text } : { total: 1 });
  });
  return metrics.instrument(server);
}

if (process.argv[1]?.endsWith("desk.js")) {
  const metrics = (await import("mcp-firedrill/server")).serverMetrics({ server: "desk" });
  const state = { report: async () => ({ metrics: await metrics.registry.metrics() }) };
  if (process.argv[2] === "1") await desk(1, metrics, state).connect(new StdioServerTransport());
  else serveStdio(() => desk(2, metrics, state));
}
