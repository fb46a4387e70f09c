import { ERROR } from "../../src/mcp/protocol/errors.js";
import { refusal } from "../replies.js";
import { everyOther } from "./every-other.js";
import { defineShippedFault } from "./fault.js";
import { spoilSession } from "./spoil.js";

export const affinityLost = defineShippedFault({
  name: "affinity-lost",
  layer: "http",
  about: "Every other request of a session reaches a replica that doesn't know it, and gets a 404.",
  spoils: "the session's id",
  arm() {
    const isAstray = everyOther();
    const answer = refusal(404, { code: ERROR.server, message: "Session not found" });
    return (exchange) =>
      exchange.request.headers["mcp-session-id"] && isAstray(exchange) ? { answer, spoil: spoilSession } : undefined;
  },
});
