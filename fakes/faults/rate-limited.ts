import { SECOND } from "../../src/base/duration.js";
import { duration } from "../../src/base/validate.js";
import { ERROR } from "../../src/mcp/protocol/errors.js";
import { refusal } from "../replies.js";
import { defineShippedFault } from "./fault.js";

export const rateLimited = defineShippedFault({
  name: "rate-limited",
  layer: "edge",
  about: "The quota is used up: requests get a 429, with a JSON-RPC error that has no id.",
  options: { retry_after: duration.optional().describe("The `Retry-After` to send. By default, none is sent.") },
  arm({ retry_after: wait }) {
    const headers = wait === undefined ? undefined : { "retry-after": String(Math.ceil(wait / SECOND)) };
    const answer = refusal(429, { code: ERROR.server, message: "Too many requests" }, headers);
    return () => ({ answer });
  },
});
