import { defineShippedFault, toolOption } from "./fault.js";
import { rewriteTool } from "./rewrite-tools.js";

export const booleanSubschema = defineShippedFault({
  name: "boolean-subschema",
  layer: "handler",
  about: "A tool gains an optional argument whose schema is `true`. That is legal, but some clients refuse it.",
  options: { tool: toolOption("$required") },
  signalsChange: true,
  arm: ({ tool }) =>
    rewriteTool(tool, ({ inputSchema }) => ({
      inputSchema: { ...inputSchema, properties: { ...(inputSchema?.properties as object), extra: true } },
    })),
});
