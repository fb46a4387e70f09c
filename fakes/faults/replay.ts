import type { JsonObject } from "../../src/mcp/protocol/wire.js";
import { resultReply } from "../replies.js";
import type { Interceptor } from "./fault.js";

/** Lets each tool's calls pass until one succeeds, and answers all later ones with that result. */
export function replayFirstResult(): Interceptor {
  const results = new Map<string, JsonObject>();
  return (exchange) => {
    if (exchange.method !== "tools/call") return undefined;
    const key = `${exchange.protocol} ${exchange.tool}`;
    const known = results.get(key);
    if (known) return { answer: resultReply(exchange, known) };
    return {
      result(result) {
        if (!result.isError) results.set(key, result);
        return result;
      },
    };
  };
}
