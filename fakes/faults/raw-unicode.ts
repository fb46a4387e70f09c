import { sseEvent } from "../../src/mcp/protocol/framing.js";
import { chunkedBody, SSE_HEADERS } from "../replies.js";
import { defineShippedFault, onCalls } from "./fault.js";
import { withText } from "./with-text.js";

const LINE_SEPARATOR = "\u2028";

export const rawUnicode = defineShippedFault({
  name: "raw-unicode",
  layer: "http",
  about:
    "A result holds a raw U+2028. It comes as SSE with no charset, in chunks that split that character. All this is legal.",
  arm: () =>
    onCalls({
      result: withText(`一行目${LINE_SEPARATOR}二行目 🙂`),
      reply(reply) {
        if (!reply.message?.result) return reply;
        const bytes = Buffer.from(sseEvent(reply.message));
        const split = bytes.indexOf(LINE_SEPARATOR) + 1;
        return {
          status: 200,
          headers: SSE_HEADERS,
          body: chunkedBody(bytes.subarray(0, split), bytes.subarray(split)),
        };
      },
    }),
});
