import type { JsonObject } from "../../src/mcp/protocol/wire.js";

/** Adds a block of text to the end of a call's result. */
export function withText(text: string): (result: JsonObject) => JsonObject {
  return (result) =>
    Array.isArray(result.content) ? { ...result, content: [...result.content, { type: "text", text }] } : result;
}
