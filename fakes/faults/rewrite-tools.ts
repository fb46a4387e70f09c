import type { Tool } from "../../src/mcp/catalog/tool.js";
import type { JsonObject } from "../../src/mcp/protocol/wire.js";
import type { Interceptor } from "./fault.js";

/** Rewrites each page of `tools/list`. A page whose tools all come back as they were counts as untouched. */
export function rewriteTools(rewrite: (tools: Tool[], isLastPage: boolean) => unknown[]): Interceptor {
  const result = (page: JsonObject): JsonObject => {
    if (!Array.isArray(page.tools)) return page;
    const before: Tool[] = page.tools;
    const tools = rewrite(before, page.nextCursor === undefined);
    const isSame = tools.length === before.length && tools.every((tool, index) => tool === before[index]);
    return isSame ? page : { ...page, tools };
  };
  return ({ method }) => (method === "tools/list" ? { result } : undefined);
}

/** Replaces some fields of one tool in the catalog. */
export function rewriteTool(name: string, fields: (tool: Tool) => Partial<Tool>): Interceptor {
  return rewriteTools((tools) => tools.map((tool) => (tool.name === name ? { ...tool, ...fields(tool) } : tool)));
}

export function hideTool(name: string): Interceptor {
  return rewriteTools((tools) => tools.filter((tool) => tool.name !== name));
}
