import { memo } from "../src/base/memo.js";
import { encodeMessage } from "../src/mcp/protocol/encode.js";
import { replyFraming } from "../src/mcp/protocol/framing.js";
import { isObject, type JsonObject, type Reply } from "../src/mcp/protocol/wire.js";

/** A fake gives the same result again and again, and never changes one. */
const endingOf = memo((result: JsonObject) => bytesOf(`,"result":${JSON.stringify(result)}}`), new WeakMap());

function bytesOf(text: string): string {
  return Buffer.from(text).toString("latin1");
}

/** The UTF-8 of a reply's `message`, a character for each byte: Node writes such text with the head, as it stands. */
export function messageBytes(reply: Reply): string {
  const { message } = reply;
  if (!message) return "";
  const { jsonrpc, id, result } = message;
  const isUsual = jsonrpc === "2.0" && Number.isInteger(id) && Object.keys(message).length === 3;
  if (!isUsual || !isObject(result) || replyFraming(reply) !== "json") return bytesOf(encodeMessage(reply));
  return `{"jsonrpc":"2.0","id":${id}${endingOf(result)}`;
}
