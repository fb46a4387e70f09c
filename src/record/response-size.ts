const ENVELOPE_BYTES = '{"jsonrpc":"2.0","id":1000,"result":}'.length;
const sizes = new WeakMap<object, number>();

/** The size of a response as JSON. A healthy fake sends the same few results again and again, so each is serialised once. */
export function responseSize(response: { result?: unknown; error?: unknown } | undefined): number {
  const payload = response?.result ?? response?.error;
  if (typeof payload !== "object" || payload === null) return 0;
  let size = sizes.get(payload);
  if (size === undefined) {
    size = ENVELOPE_BYTES + Buffer.byteLength(JSON.stringify(payload));
    sizes.set(payload, size);
  }
  return size;
}
