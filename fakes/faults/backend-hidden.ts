import { z } from "zod";
import { defineShippedFault } from "./fault.js";
import { hideTool, rewriteTools } from "./rewrite-tools.js";

export const backendHidden = defineShippedFault({
  name: "backend-hidden",
  layer: "edge",
  about: "The gateway leaves a backend's tools out of the catalog, and still answers 200.",
  options: { tool: z.string().optional().describe("The one tool to leave out: a name or a role. Without it, all.") },
  signalsChange: true,
  arm: ({ tool }) => (tool === undefined ? rewriteTools(() => []) : hideTool(tool)),
});
