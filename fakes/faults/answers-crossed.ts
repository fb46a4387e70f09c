import { NOTHING_TO_CANCEL } from "../../src/mcp/protocol/framing.js";
import type { JsonObject } from "../../src/mcp/protocol/wire.js";
import { SSE_HEADERS } from "../replies.js";
import { defineShippedFault, MOVES_RESULTS } from "./fault.js";

/** A call in flight, and the one that took its id. */
interface Pair {
  running: number;
  unsent?: JsonObject | undefined;
}

export const answersCrossed = defineShippedFault({
  name: "answers-crossed",
  layer: "http",
  about:
    "When two calls with the same id overlap, the first result goes to the wrong caller, and the right caller gets none.",
  exposes: MOVES_RESULTS,
  arm() {
    const alone = new Map<unknown, Pair>();
    return ({ method, request }) => {
      if (method !== "tools/call") return undefined;
      const { id } = request.message!;
      const pair = alone.get(id) ?? { running: 0 };
      if (++pair.running === 1) alone.set(id, pair);
      else alone.delete(id);
      return {
        reply(reply) {
          if (--pair.running > 0) {
            pair.unsent = reply.message?.result;
            return { status: 200, headers: SSE_HEADERS, body: () => NOTHING_TO_CANCEL };
          }
          if (alone.get(id) === pair) alone.delete(id);
          return pair.unsent
            ? { ...reply, body: undefined, message: { jsonrpc: "2.0", id, result: pair.unsent } }
            : reply;
        },
      };
    };
  },
});
