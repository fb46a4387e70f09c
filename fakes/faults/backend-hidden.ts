import { z } from "zod";
import { defineShippedFault } from "./fault.js";
import { hideTool, rewriteTools } from "./rewrite-tools.js";

export const backendHidden = defineShippedFault({
  name: "backend-hidden",
  layer: "edge",
  about: "The gateway leaves a backend's tools out of the catalog, and still answers 200.",
  options: {
    tool: z
      .string()
      .optional()
      .describe("The name or role of the one tool to leave out. By default, all are left out."),
  },
  signalsChange: true,
  arm: ({ tool }) => (tool === undefined ? rewriteTools(() => []) : hideTool(tool)),
});
