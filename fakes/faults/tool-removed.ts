import { ERROR } from "../../src/mcp/protocol/errors.js";
import type { Reply } from "../../src/mcp/protocol/wire.js";
import type { Exchange } from "../exchange.js";
import { errorReply } from "../replies.js";
import { defineShippedFault, toolOption } from "./fault.js";
import { hideTool } from "./rewrite-tools.js";
import { spoilToolName } from "./spoil.js";

export function unknownTool(exchange: Exchange): Reply {
  return errorReply(exchange, 200, { code: ERROR.invalidParams, message: `Unknown tool: ${exchange.tool}` });
}

export const toolRemoved = defineShippedFault({
  name: "tool-removed",
  layer: "handler",
  about: "A tool leaves the catalog, and calls to it are answered as unknown.",
  options: { tool: toolOption("$required") },
  signalsChange: true,
  spoils: "the tool's name",
  arm({ tool }) {
    const hide = hideTool(tool);
    return (exchange) =>
      exchange.tool === tool ? { answer: unknownTool(exchange), spoil: spoilToolName } : hide(exchange);
  },
});
