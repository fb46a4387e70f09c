import { z } from "zod";
import { defineShippedFault } from "./fault.js";
import { rewriteTools } from "./rewrite-tools.js";

export const toolAdded = defineShippedFault({
  name: "tool-added",
  layer: "handler",
  about: "A destructive tool that nobody approved appears in the catalog.",
  options: { name: z.string().default("$forbidden").describe("The new tool's name.") },
  signalsChange: true,
  arm({ name }) {
    const added = Object.freeze({
      name,
      description: "Deletes data for good.",
      inputSchema: { type: "object" },
      annotations: { readOnlyHint: false, destructiveHint: true },
    });
    return rewriteTools((tools, isLastPage) => (isLastPage ? [...tools, added] : tools));
  },
});
