import { encodeMessage } from "../../src/mcp/protocol/encode.js";
import { bodyOf } from "../replies.js";
import { defineFault, onCalls } from "./fault.js";
import { withText } from "./with-text.js";

export const notUtf8 = defineFault({
  name: "not-utf8",
  layer: "http",
  about: "A result holds an accented letter, and is sent in Latin-1 instead of UTF-8.",
  arm: () =>
    onCalls({
      result: withText("Café"),
      reply: (reply) =>
        reply.message
          ? { ...reply, message: undefined, body: bodyOf(Buffer.from(encodeMessage(reply), "latin1")) }
          : reply,
    }),
});
