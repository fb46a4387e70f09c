import { z } from "zod";
import { ERROR } from "../../src/mcp/protocol/errors.js";
import { refusal, textReply } from "../replies.js";
import { defineShippedFault } from "./fault.js";

const message = "Invalid Host header";

export const hostRefused = defineShippedFault({
  name: "host-refused",
  layer: "http",
  about:
    "The server refuses the `Host` header of every request from the gateway. Health checks and direct requests pass.",
  options: {
    status: z.literal([421, 403]).default(421).describe("The HTTP status. Some SDKs answer 403."),
  },
  arm({ status }) {
    const answer = status === 421 ? textReply(status, message) : refusal(status, { code: ERROR.server, message });
    return ({ caller }) => (caller.actor === "probe" && caller.name.startsWith("replica-") ? undefined : { answer });
  },
});
