import { encodeMessage } from "../../src/mcp/protocol/encode.js";
import { chunkedBody } from "../replies.js";
import { defineShippedFault, onCalls } from "./fault.js";
import { withText } from "./with-text.js";

export const notUtf8 = defineShippedFault({
  name: "not-utf8",
  layer: "http",
  about: "A result holds an accented letter, and is sent in Latin-1 instead of UTF-8.",
  arm: () =>
    onCalls({
      result: withText("Café"),
      reply: (reply) =>
        reply.message
          ? { ...reply, message: undefined, body: chunkedBody(Buffer.from(encodeMessage(reply), "latin1")) }
          : reply,
    }),
});
