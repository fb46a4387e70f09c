// With `cacheToolsList: true`, this client is converged on 2026-07-28, but stale on 2025-11-25.
// The framework adds `additionalProperties` and `required` to each schema.
import { getAllMcpTools, MCPServerStreamableHttp, setTracingDisabled } from "@openai/agents";

setTracingDisabled(true);

export default {
  name: "OpenAI Agents",
  async connect({ url }) {
    const server = new MCPServerStreamableHttp({ url, cacheToolsList: false });
    await server.connect();
    const offered = ({ name, description, parameters }) => ({ name, description, inputSchema: parameters });
    return { tools: async () => (await getAllMcpTools([server])).map(offered), close: () => server.close() };
  },
};
