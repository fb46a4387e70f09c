// The result of `client.tools()` never changes, so call it for each generation.
import { createMCPClient } from "@ai-sdk/mcp";

export default {
  name: "AI SDK",
  async connect({ url, fetch }) {
    const client = await createMCPClient({ transport: { type: "http", url, fetch } });
    const offered = ([name, { description, inputSchema }]) => ({
      name,
      description,
      inputSchema: inputSchema.jsonSchema,
    });
    return { tools: async () => Object.entries(await client.tools()).map(offered), close: () => client.close() };
  },
};
