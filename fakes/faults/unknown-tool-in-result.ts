import { classifyResponse } from "../../src/mcp/protocol/outcome.js";
import { isModern } from "../../src/mcp/protocol/versions.js";
import { resultReply, toolError } from "../replies.js";
import { defineShippedFault } from "./fault.js";

export const unknownToolInResult = defineShippedFault({
  name: "unknown-tool-in-result",
  layer: "handler",
  about: "A call to an unknown tool gets an `isError` result instead of a JSON-RPC error, as in the v1 SDK.",
  arm: () => (exchange) => ({
    reply(reply) {
      if (!reply.message?.error || classifyResponse(exchange.method, reply.message) !== "unknown_tool") return reply;
      const result = toolError(`MCP error -32602: Tool ${exchange.tool} not found`);
      return resultReply(exchange, isModern(exchange.protocol) ? { resultType: "complete", ...result } : result);
    },
  }),
});
