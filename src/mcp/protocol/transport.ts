import type { Done } from "./response.js";
import type { Cancel, Headers, Message } from "./wire.js";

/** Carries a client's messages. Deadlines are the client's business. */
export interface Transport {
  /** `done` gets the response to a request, or the acceptance of any other message. Never after the cancel. */
  send(message: Message, headers: Headers, done: Done): Cancel;
  /** Ends the connection, if there is one. */
  close(): void;
}

/** What a transport tells its client, besides responses. */
export interface TransportEvents {
  /** Anything at all came back. */
  heard(): void;
  /** A request or notification from the server. */
  incoming(message: Message): void;
  session(id: string): void;
}

export function isRequest(message: Message): boolean {
  return message.id !== undefined && message.method !== undefined;
}
