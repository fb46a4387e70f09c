// An agent keeps the array that it was made with, so call `listTools()` again each time it runs.
// The framework prefixes names.
import { MCPAdapter } from "@langchain/mcp-adapters";

export default {
  name: "LangChain",
  async connect({ url }) {
    const client = new MCPAdapter({ servers: { desk: { url } } });
    const offered = ({ name, description, schema }) => ({ name, description, inputSchema: schema });
    return { tools: async () => (await client.listTools()).map(offered), close: () => client.close() };
  },
};
