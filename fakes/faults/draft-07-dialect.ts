import { defineShippedFault, toolOption } from "./fault.js";
import { rewriteTool } from "./rewrite-tools.js";

const $schema = "http://json-schema.org/draft-07/schema#";

export const draft07Dialect = defineShippedFault({
  name: "draft-07-dialect",
  layer: "handler",
  about: "A tool's outputSchema, or else its inputSchema, names the draft-07 dialect, which some clients refuse.",
  options: { tool: toolOption("$required") },
  signalsChange: true,
  arm: ({ tool }) =>
    rewriteTool(tool, ({ inputSchema, outputSchema }) =>
      outputSchema ? { outputSchema: { ...outputSchema, $schema } } : { inputSchema: { ...inputSchema, $schema } },
    ),
});
