import { z } from "zod";
import { ERROR } from "../../src/mcp/protocol/errors.js";
import type { Exchange } from "../exchange.js";
import { errorReply, refusal } from "../replies.js";
import { type Decision, defineShippedFault } from "./fault.js";

const REFUSALS = {
  "method-not-found": (exchange) => ({
    answer: errorReply(exchange, 200, { code: ERROR.methodNotFound, message: "Method not found" }),
  }),
  "invalid-params": (exchange) => ({
    answer: errorReply(exchange, 200, { code: ERROR.invalidParams, message: "Invalid request parameters" }),
  }),
  "bad-request": () => ({ answer: refusal(400, { code: ERROR.server, message: "Server not initialized" }) }),
  silence: () => ({ delay: Infinity }),
} satisfies Record<string, (exchange: Exchange) => Decision>;

export const discoverRefused = defineShippedFault({
  name: "discover-refused",
  layer: "http",
  about: "The server refuses `server/discover`, as servers before revision 2026-07-28 do. `initialize` works.",
  options: {
    how: z
      .enum(Object.keys(REFUSALS) as (keyof typeof REFUSALS)[])
      .default("bad-request")
      .describe("How the server refuses."),
  },
  arm:
    ({ how }) =>
    (exchange) =>
      exchange.method === "server/discover" ? REFUSALS[how](exchange) : undefined,
});
