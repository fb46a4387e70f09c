import { SECOND } from "../../src/base/duration.js";
import { duration } from "../../src/base/validate.js";
import { sseEvent } from "../../src/mcp/protocol/framing.js";
import { type Body, type Cancel, type Clock, isObject, type Message } from "../../src/mcp/protocol/wire.js";
import { SSE_HEADERS } from "../replies.js";
import { defineShippedFault } from "./fault.js";

export const slowWithProgress = defineShippedFault({
  name: "slow-with-progress",
  layer: "handler",
  about: "Each tool call takes longer, and reports progress each second to a caller that sent a `progressToken`.",
  options: { by: duration.prefault("3s").describe("The time added to each call.") },
  arm:
    ({ by }, { clock }) =>
    ({ method, request }) => {
      if (method !== "tools/call") return undefined;
      const meta = request.message?.params?._meta;
      const token = isObject(meta) ? meta.progressToken : undefined;
      if (token === undefined) return { delay: by };
      return {
        reply: (reply) =>
          reply.message
            ? { status: 200, headers: SSE_HEADERS, body: progressThen(reply.message, token, by, clock) }
            : reply,
      };
    },
});

function progressThen(response: Message, progressToken: unknown, lasts: number, clock: Clock): Body {
  return (sink) => {
    let cancel: Cancel | undefined;
    const step = (progress: number): void => {
      const left = lasts - progress * SECOND;
      if (left <= 0) {
        sink.data(sseEvent(response));
        sink.end();
        return;
      }
      // Set first, as the reader may cancel while it is handed the event.
      cancel = clock.after(Math.min(left, SECOND), () => step(progress + 1));
      sink.data(sseEvent({ jsonrpc: "2.0", method: "notifications/progress", params: { progressToken, progress } }));
    };
    step(0);
    return () => cancel?.();
  };
}
