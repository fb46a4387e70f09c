// What a request is about, read so that a broken message gives "" and never an error.
import { META } from "./versions.js";
import { isObject, type JsonObject, type Message } from "./wire.js";

export function readMeta(message: Message | undefined): JsonObject | undefined {
  return message?.params?._meta as JsonObject | undefined;
}

export function readToolName(message: Message | undefined): string {
  const name = message?.method === "tools/call" ? message.params?.name : undefined;
  return typeof name === "string" ? name : "";
}

/** Who the sender says it is: in each request from 2026-07-28 on, and in the handshake before. */
export function readClientInfo(message: Message): JsonObject | undefined {
  const inHandshake = message.method === "initialize" ? message.params?.clientInfo : undefined;
  const info = readMeta(message)?.[META.clientInfo] ?? inHandshake;
  return isObject(info) ? info : undefined;
}

/** `header` is the request's MCP-Protocol-Version. */
export function readProtocolVersion(message: Message | undefined, header?: unknown): string {
  const protocol = readMeta(message)?.[META.protocolVersion] ?? header ?? message?.params?.protocolVersion;
  return typeof protocol === "string" ? protocol : "";
}

/** A copy that has these keys in `params._meta` too. Those that it has already stay. */
export function withMeta<M extends Message>(message: M, meta: JsonObject | undefined): M {
  return meta ? { ...message, params: { ...message.params, _meta: { ...meta, ...readMeta(message) } } } : message;
}
