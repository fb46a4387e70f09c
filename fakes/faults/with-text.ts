import { memo } from "../../src/base/memo.js";
import type { JsonObject } from "../../src/mcp/protocol/wire.js";

/** Adds a block of text to the end of a call's result. */
export function withText(text: string): (result: JsonObject) => JsonObject {
  // A fake gives the same result again and again, and what measures a result does so once for each object.
  return memo(
    (result: JsonObject) =>
      Array.isArray(result.content) ? { ...result, content: [...result.content, { type: "text", text }] } : result,
    new WeakMap(),
  );
}
