import { ERROR } from "../../src/mcp/protocol/errors.js";
import { refusal } from "../replies.js";
import { defineShippedFault } from "./fault.js";

const BAD_REQUEST = refusal(400, { code: ERROR.server, message: "Bad Request: No valid session ID provided" });

export const sessionNot404 = defineShippedFault({
  name: "session-not-404",
  layer: "http",
  about: "An unknown session gets a 400 instead of the 404 that tells a client to open a new one.",
  arm:
    () =>
    ({ request }) =>
      request.headers["mcp-session-id"]
        ? { reply: (reply) => (reply.status === 404 ? BAD_REQUEST : reply) }
        : undefined,
});
