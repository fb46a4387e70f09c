import type { Tool } from "../../src/mcp/catalog/tool.js";
import { isObject } from "../../src/mcp/protocol/wire.js";
import { everyOther } from "./every-other.js";
import { defineShippedFault } from "./fault.js";
import { rewriteTools } from "./rewrite-tools.js";

export const toolsReordered = defineShippedFault({
  name: "tools-reordered",
  layer: "handler",
  about: "Every other listing has its tools, and the keys of their input schemas, in the opposite order.",
  arm() {
    const isReversed = everyOther();
    const reverse = rewriteTools((tools) => tools.map(withKeysReversed).reverse());
    return (exchange) => (exchange.method === "tools/list" && isReversed(exchange) ? reverse(exchange) : undefined);
  },
});

function withKeysReversed(tool: Tool): Tool {
  const reversed = (value: unknown): unknown =>
    isObject(value)
      ? Object.fromEntries(
          Object.entries(value)
            .map(([key, inner]) => [key, reversed(inner)])
            .reverse(),
        )
      : value;
  return { ...tool, inputSchema: reversed(tool.inputSchema) as Tool["inputSchema"] };
}
