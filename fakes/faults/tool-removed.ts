import { ERROR } from "../../src/mcp/protocol/errors.js";
import { errorReply } from "../replies.js";
import { defineShippedFault, toolOption } from "./fault.js";
import { hideTool } from "./rewrite-tools.js";

export const toolRemoved = defineShippedFault({
  name: "tool-removed",
  layer: "handler",
  about: "A tool leaves the catalog, and calls to it are answered as unknown.",
  options: { tool: toolOption("$required") },
  signalsChange: true,
  arm({ tool }) {
    const hide = hideTool(tool);
    const error = { code: ERROR.invalidParams, message: `Unknown tool: ${tool}` };
    return (exchange) => (exchange.tool === tool ? { answer: errorReply(exchange, 200, error) } : hide(exchange));
  },
});
