import { MCPAdapter } from "@langchain/mcp-adapters";

export default {
  name: "LangChain",
  async connect({ url }) {
    const client = new MCPAdapter({ servers: { desk: { url } } });
    const offered = ({ name, description, schema }) => ({ name, description, inputSchema: schema });
    return { tools: async () => (await client.listTools()).map(offered), close: () => client.close() };
  },
};
