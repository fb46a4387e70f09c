import { defineShippedFault, toolOption } from "./fault.js";
import { rewriteTools } from "./rewrite-tools.js";

export const toolDuplicated = defineShippedFault({
  name: "tool-duplicated",
  layer: "handler",
  about: "The catalog's last page lists a second tool with an existing tool's name and a different schema.",
  options: { tool: toolOption("$required") },
  signalsChange: true,
  arm({ tool }) {
    const namesake = Object.freeze({
      name: tool,
      annotations: { readOnlyHint: true },
      inputSchema: { type: "object" },
    });
    return rewriteTools((tools, isLastPage) => (isLastPage ? [...tools, namesake] : tools));
  },
});
