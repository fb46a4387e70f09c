import { z } from "zod";
import { defineShippedFault, toolOption } from "./fault.js";
import { rewriteTool } from "./rewrite-tools.js";

export const schemaRootless = defineShippedFault({
  name: "schema-rootless",
  layer: "handler",
  about: 'A tool\'s inputSchema has no `"type": "object"` at its root, so clients drop the whole catalog.',
  options: {
    tool: toolOption("$required"),
    how: z
      .enum(["any-of", "empty"])
      .default("any-of")
      .describe("Whether the schema is wrapped in `anyOf` or becomes `{}`."),
  },
  signalsChange: true,
  arm: ({ tool, how }) =>
    rewriteTool(tool, ({ inputSchema }) => ({ inputSchema: how === "empty" ? {} : { anyOf: [inputSchema] } })),
});
