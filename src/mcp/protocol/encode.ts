// Between the plain objects of wire.ts and the bytes that a socket or `fetch` carries.
import { sseEvent } from "./framing.js";
import type { Message, Reply, Request } from "./wire.js";

/** The bytes of a reply's `message`, framed as its `content-type` says. */
export function encodeMessage({ headers, message }: Reply): string {
  return headers["content-type"]?.startsWith("text/event-stream") ? sseEvent(message) : JSON.stringify(message);
}

/** A request's body as its `message` if it is one JSON object, and otherwise as it came. */
export function decodeBody(text: string): Pick<Request, "message" | "body"> {
  if (text === "") return {};
  try {
    const value: unknown = JSON.parse(text);
    if (typeof value === "object" && value !== null && !Array.isArray(value)) return { message: value as Message };
  } catch {
    // Not JSON: whoever gets it decides what that means.
  }
  return { body: text };
}
