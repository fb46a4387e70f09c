import type { Message } from "../../mcp/protocol/wire.js";

/** What the transports of both SDKs have in common. */
export interface SdkTransport {
  start(): Promise<void>;
  send(message: Message, options?: SendOptions): Promise<void>;
  onmessage?: ((message: Message, extra?: Extra) => void) | undefined;
  onclose?: (() => void) | undefined;
}

export interface SendOptions {
  requestSignal?: AbortSignal | undefined;
  onRequestStreamEnd?: (() => void) | undefined;
}

/** The HTTP request that brought a message to a server: `request` in v2, and `requestInfo` in v1. */
export interface Extra {
  request?: { headers: Headers };
  requestInfo?: { headers: Record<string, unknown> };
}

/** An SDK's client or server. Neither SDK is imported, so the user's own copy is the only one that loads. */
export interface Connectable {
  connect(transport: never, ...rest: never[]): Promise<void>;
}

export const CANCELLED = "notifications/cancelled";

export function isResponse({ method, id }: Message): boolean {
  return method === undefined && id !== undefined;
}
