import { ERROR } from "../../src/mcp/protocol/errors.js";
import { errorReply } from "../replies.js";
import { defineShippedFault } from "./fault.js";

export const pingRefused = defineShippedFault({
  name: "ping-refused",
  layer: "handler",
  about: "`ping` is answered as an unknown method. Listing and calling work.",
  arm: () => (exchange) =>
    exchange.method === "ping"
      ? { answer: errorReply(exchange, 200, { code: ERROR.methodNotFound, message: "Method not found" }) }
      : undefined,
});
