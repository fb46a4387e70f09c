// Between the plain objects of wire.ts and the bytes that a socket or `fetch` carries.

import { jsonOrNothing } from "../../base/json.js";
import { sseEvent } from "./framing.js";
import { isObject, type Message, type Reply, type Request } from "./wire.js";

/** The bytes of a reply's `message`, framed as its `content-type` says. */
export function encodeMessage({ headers, message }: Reply): string {
  return headers["content-type"]?.startsWith("text/event-stream") ? sseEvent(message) : JSON.stringify(message);
}

/** A request's body as its `message` if it is one JSON object, and otherwise as it came. */
export function decodeBody(text: string): Pick<Request, "message" | "body"> {
  if (text === "") return {};
  const value = jsonOrNothing(text);
  return isObject(value) ? { message: value as Message } : { body: text };
}
