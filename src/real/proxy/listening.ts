import type { IncomingMessage, ServerResponse } from "node:http";
import type { Signals } from "../../../fakes/mcp/signals.js";
import { replyFraming, sseEvent } from "../../mcp/protocol/framing.js";
import { META } from "../../mcp/protocol/versions.js";
import { type Headers, isObject, type Message } from "../../mcp/protocol/wire.js";
import { endsEvent, eventLength, messageIn } from "./sse-events.js";

/** The acknowledgement of a subscription comes within this many bytes. */
const OPENING_BYTES = 8192;

/** If this reply is a client's notification stream, lets faults speak on it, between the server's own events. */
export function offerStream(
  signals: Signals,
  incoming: IncomingMessage,
  reply: IncomingMessage,
  outgoing: ServerResponse,
): void {
  const isSubscription = incoming.headers["mcp-method"] === "subscriptions/listen";
  if (!isSubscription && incoming.method !== "GET") return;
  const headers = reply.headers as Headers;
  if (replyFraming({ headers }) !== "sse" || headers["content-encoding"] || headers["content-length"]) return;

  let opening = "";
  let acknowledgement: Message | undefined;
  let tail = "\n\n";
  const waiting = new Set<string>();
  const flush = (): void => {
    if (!endsEvent(tail) || outgoing.writableEnded) return;
    for (const event of waiting) outgoing.write(event);
    waiting.clear();
  };
  reply.on("data", (chunk: Buffer) => {
    if (isSubscription && !acknowledgement && opening.length < OPENING_BYTES) {
      opening += chunk.toString("latin1", 0, OPENING_BYTES);
      for (let length = eventLength(opening); length > 0 && !acknowledgement; length = eventLength(opening)) {
        acknowledgement = messageIn(opening.slice(0, length));
        opening = opening.slice(length);
      }
    }
    tail = (tail + chunk.toString("latin1", Math.max(0, chunk.length - 4))).slice(-4);
    flush();
  });
  const deliver = (signal: Message): void => {
    const message = isSubscription ? subscribed(signal, acknowledgement) : signal;
    if (message) waiting.add(sseEvent(message));
    flush();
  };
  outgoing.on("close", signals.listen({ deliver, close: () => outgoing.end() }));
}

/** The signal as a subscription with this acknowledgement carries it, unless the server didn't agree to send it. */
export function subscribed(signal: Message, acknowledgement: Message | undefined): Message | undefined {
  const { notifications, _meta } = acknowledgement?.params ?? {};
  if (!isObject(notifications) || notifications.toolsListChanged !== true || !isObject(_meta)) return undefined;
  return { ...signal, params: { ...signal.params, _meta: { [META.subscriptionId]: _meta[META.subscriptionId] } } };
}
