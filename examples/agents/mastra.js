// Call `listTools()` each time the agent runs, not once when it is built. The framework prefixes names and adds `$schema`.
// MASTRA_TELEMETRY_DISABLED=1 turns Mastra's telemetry off.
import { MCPClient } from "@mastra/mcp";

export default {
  name: "Mastra",
  async connect({ url }) {
    const client = new MCPClient({ id: crypto.randomUUID(), servers: { desk: { url: new URL(url) } } });
    const schemaOf = (tool) => tool.inputSchema["~standard"].jsonSchema.input({ target: "draft-07" });
    const offered = ([name, tool]) => ({ name, description: tool.description, inputSchema: schemaOf(tool) });
    return {
      tools: async () => Object.entries(await client.listTools()).map(offered),
      close: () => client.disconnect(),
    };
  },
};
