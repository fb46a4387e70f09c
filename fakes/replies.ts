import { NOTHING_TO_CANCEL } from "../src/mcp/protocol/framing.js";
import {
  type Body,
  type Chunk,
  type Headers,
  type JsonObject,
  type Reply,
  type RpcError,
  replyOf,
} from "../src/mcp/protocol/wire.js";
import type { Exchange } from "./exchange.js";

export const JSON_HEADERS: Headers = { "content-type": "application/json" };
export const SSE_HEADERS: Headers = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache",
  "x-accel-buffering": "no",
};

export function resultReply({ request }: Exchange, result: JsonObject): Reply {
  return replyOf(200, JSON_HEADERS, { jsonrpc: "2.0", id: request.message?.id, result });
}

export function errorReply({ request }: Exchange, status: number, error: RpcError): Reply {
  return replyOf(status, JSON_HEADERS, { jsonrpc: "2.0", id: request.message?.id, error });
}

/** The error of a server that refuses a request before it has read the id. */
export function refusal(status: number, error: RpcError, headers: Headers = {}): Reply {
  return replyOf(status, { ...JSON_HEADERS, ...headers }, { jsonrpc: "2.0", id: null, error });
}

/** JSON that is no part of MCP. */
export function jsonReply(status: number, body: object, headers: Headers = {}): Reply {
  return replyOf(status, { ...JSON_HEADERS, ...headers }, body);
}

export function emptyReply(status: number, headers: Headers = {}): Reply {
  return replyOf(status, headers);
}

export function chunkedBody(...chunks: Chunk[]): Body {
  return (sink) => {
    for (const chunk of chunks) sink.data(chunk);
    sink.end();
    return NOTHING_TO_CANCEL;
  };
}

export function textReply(status: number, text: string, headers: Headers = {}): Reply {
  return replyOf(status, { "content-type": "text/plain", ...headers }, undefined, chunkedBody(text));
}

export function htmlReply(status: number, title: string): Reply {
  const page = `<!doctype html><title>${title}</title><h1>${title}</h1>`;
  return textReply(status, page, { "content-type": "text/html; charset=utf-8" });
}

export function textResult(text: string): JsonObject {
  return { content: [{ type: "text", text }] };
}

export function toolError(text: string): JsonObject {
  return Object.assign(textResult(text), { isError: true });
}

/** An RFC 6750 refusal. A request that carried no token gets no error code. */
export function bearerChallenge(status: 401 | 403, parameters: Record<string, string>): Reply {
  const list = Object.entries({ realm: "mcp", ...parameters }).map(([name, value]) => `${name}="${value}"`);
  const body = JSON.stringify({ error: parameters.error ?? "unauthorized" });
  return textReply(status, body, { ...JSON_HEADERS, "www-authenticate": `Bearer ${list.join(", ")}` });
}
