import { z } from "zod";
import { sseEvent } from "../../src/mcp/protocol/framing.js";
import { chunkedBody, SSE_HEADERS } from "../replies.js";
import { defineShippedFault, onCalls } from "./fault.js";
import { withText } from "./with-text.js";

export const resultBloated = defineShippedFault({
  name: "result-bloated",
  layer: "handler",
  about: "A valid result grows by one long line of text.",
  options: { kib: z.int().min(1).max(32_768).default(65).describe("The line's length in KiB.") },
  arm({ kib }) {
    const result = withText("x".repeat(kib * 1024));
    const toAgents = onCalls({
      result,
      reply: (reply) => (reply.message ? { ...reply, headers: SSE_HEADERS } : reply),
    });
    const toProbe = onCalls({
      result,
      // The probe measures only what reaches it as bytes.
      reply: (reply) =>
        reply.message ? { ...reply, headers: SSE_HEADERS, body: chunkedBody(sseEvent(reply.message)) } : reply,
    });
    return (exchange) => (exchange.caller.actor === "probe" ? toProbe : toAgents)(exchange);
  },
});
