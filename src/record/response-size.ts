import { memo, reusingLast } from "../base/memo.js";

const ENVELOPE_BYTES = '{"jsonrpc":"2.0","id":1000,"result":}'.length;

/** A fake sends the same few results again and again, and each passes several layers in a row. */
const sizeOf = reusingLast(
  memo((payload: object) => ENVELOPE_BYTES + Buffer.byteLength(JSON.stringify(payload)), new WeakMap()),
  Object.is,
);

/** The size of a response as JSON. */
export function responseSize(response: { result?: unknown; error?: unknown } | undefined): number {
  const payload = response?.result ?? response?.error;
  return typeof payload === "object" && payload !== null ? sizeOf(payload) : 0;
}
