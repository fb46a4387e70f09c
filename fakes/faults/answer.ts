import { z } from "zod";
import { duration } from "../../src/base/validate.js";
import { isModern } from "../../src/mcp/protocol/versions.js";
import type { Answer, JsonObject } from "../../src/mcp/protocol/wire.js";
import type { Exchange } from "../exchange.js";
import { BODILESS, headerValue, status } from "../http-parts.js";
import { emptyReply, JSON_HEADERS, textReply } from "../replies.js";
import { defineShippedFault } from "./fault.js";
import { exposureOf, ownHeaderName, WHERE } from "./own-reply.js";

const BODIES = ["body", "error", "result"] as const;
/** From 2026-07-28 on, the results of these say how long they may be kept. */
const CACHEABLE = /\/list$|^server\/discover$|^resources\/read$/;

export const answerFault = defineShippedFault({
  name: "answer",
  layer: "edge",
  about: "Requests get the answer that you describe, and never reach the layers behind.",
  options: {
    ...WHERE,
    status: status.optional().describe("The HTTP status. Default 200."),
    headers: z.record(ownHeaderName, headerValue).optional().describe("The headers, by name."),
    body: z
      .union([z.string(), z.record(z.string(), z.unknown()), z.array(z.unknown())])
      .optional()
      .describe("Text, or a mapping or list to send as JSON."),
    error: z
      .strictObject({ code: z.int(), message: z.string(), data: z.unknown().optional() })
      .optional()
      .describe("A JSON-RPC error: `code`, `message` and perhaps `data`."),
    result: z.record(z.string(), z.unknown()).optional().describe("A JSON-RPC result."),
    cut: z.boolean().optional().describe("Whether the connection is reset, with no answer."),
    after: duration.optional().describe("How long the answer takes."),
  },
  misfit(options) {
    const given = (["cut", ...BODIES, "status", "headers"] as const).filter((key) => (options[key] ?? false) !== false);
    const [first, second] = given;
    if (!first) return "needs one of: status, headers, body, error, result, cut";
    if (second && (first === "cut" || (second !== "status" && second !== "headers")))
      return `cannot have both ${first} and ${second}`;
    const hasBody = BODIES.some((key) => key === first);
    return hasBody && BODILESS.includes(options.status!) ? `cannot send a body with a ${options.status}` : undefined;
  },
  traits: ({ layer, every_path: everyPath, headers = {}, result, error, cut, body, status = 200 }) => ({
    layer,
    everyPath,
    needsHttp: status !== 200 || body !== undefined || Object.keys(headers).length > 0 || !(error || result || cut),
    signalsChange: result?.tools !== undefined,
    exposes: exposureOf(
      headers,
      status < 300 && /\btools\b|\binstructions\b/.test(`${Object.keys(result ?? {})} ${JSON.stringify(body)}`),
    ),
  }),
  arm({ status = 200, headers = {}, body, error, result, cut, after }) {
    const json = { ...JSON_HEADERS, ...headers };
    const answerTo = (exchange: Exchange): Answer | undefined => {
      if (cut) return { cut: "connection reset" };
      if (typeof body === "string") return textReply(status, body, headers);
      if (body) return textReply(status, JSON.stringify(body), json);
      if (!error && !result) return emptyReply(status, headers);
      const id = exchange.method === "" ? undefined : exchange.request.message?.id;
      // Only a request has a response. A refusal can meet anything.
      if (id === undefined && status < 300) return undefined;
      const outcome = error ? { error } : { result: completed(result!, exchange) };
      return { status, headers: json, message: { jsonrpc: "2.0", id: id ?? null, ...outcome } };
    };
    return (exchange) => {
      const answer = answerTo(exchange);
      return answer && { answer, delay: after };
    };
  },
});

/** Without what its revision demands, a result would be refused for that, and not for what the scenario is about. */
function completed(result: JsonObject, { protocol, method }: Exchange): JsonObject {
  if (!isModern(protocol)) return result;
  return { resultType: "complete", ...(CACHEABLE.test(method) && { ttlMs: 0, cacheScope: "private" }), ...result };
}
