import { z } from "zod";
import { NOTHING_TO_CANCEL } from "../../src/mcp/protocol/framing.js";
import type { Body } from "../../src/mcp/protocol/wire.js";
import { SSE_HEADERS } from "../replies.js";
import { defineShippedFault, onCalls } from "./fault.js";

export const streamCut = defineShippedFault({
  name: "stream-cut",
  layer: "edge",
  about: "A call runs, and gets a 200 and a stream that ends before its result.",
  options: { how: z.enum(["close", "reset"]).default("close").describe("How the stream ends.") },
  arm({ how }) {
    const body: Body = (sink) => {
      sink.data(": working\n\n");
      if (how === "close") sink.end();
      else sink.fail("connection reset");
      return NOTHING_TO_CANCEL;
    };
    return onCalls({ reply: () => ({ status: 200, headers: SSE_HEADERS, body }) });
  },
});
