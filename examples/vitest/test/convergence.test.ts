import { testClient } from "mcp-firedrill/vitest";
import { Toolbox } from "../src/toolbox.js";

testClient({
  name: "Toolbox",
  maxAge: "5m",
  async connect({ url }) {
    const toolbox = new Toolbox();
    await toolbox.connect(url);
    return { tools: () => toolbox.tools, close: () => toolbox.close() };
  },
});
