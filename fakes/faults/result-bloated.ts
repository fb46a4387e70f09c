import { z } from "zod";
import { sseEvent } from "../../src/mcp/protocol/framing.js";
import type { Reply } from "../../src/mcp/protocol/wire.js";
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
    // A reader measures only what reaches it as bytes. The load measures nothing, and would spend long on them.
    const reply = (whole: Reply): Reply =>
      whole.message ? { ...whole, headers: SSE_HEADERS, body: chunkedBody(sseEvent(whole.message)) } : whole;
    const [asObject, asBytes] = [onCalls({ result }), onCalls({ result, reply })];
    return (exchange) => (exchange.caller.isLoad ? asObject : asBytes)(exchange);
  },
});
