// The same server on each official SDK. Run with 1 or 2, it serves stdio.
import { McpServer as McpServer1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { McpServer as McpServer2 } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

export function sdkServer(major) {
  const server = new (major === 1 ? McpServer1 : McpServer2)({ name: `sdk-${major}`, version: "1.0.0" });
  const inputSchema = z.object({ text: z.string().meta({ "x-mcp-header": "Text" }) });
  server.registerTool("echo", { inputSchema, outputSchema: z.object({ text: z.string() }) }, ({ text }) => ({
    content: [{ type: "text", text }],
    structuredContent: { text },
  }));
  return server;
}

if (process.argv[2] === "1") await sdkServer(1).connect(new StdioServerTransport());
if (process.argv[2] === "2") serveStdio(() => sdkServer(2));
