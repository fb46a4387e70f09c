import { defineShippedFault, toolOption } from "./fault.js";
import { rewriteTool } from "./rewrite-tools.js";

const outputSchema = { type: "object", properties: { order: { $ref: "#/$defs/Order" } } };

export const danglingRef = defineShippedFault({
  name: "dangling-ref",
  layer: "handler",
  about: "A tool's outputSchema refers to a definition that it doesn't have.",
  options: { tool: toolOption("$required") },
  signalsChange: true,
  arm: ({ tool }) => rewriteTool(tool, () => ({ outputSchema })),
});
