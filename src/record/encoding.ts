// A recording as bytes, for the cache and for other threads.

import { Deserializer, deserialize, Serializer, serialize } from "node:v8";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { onFirstUse } from "../base/memo.js";
import type { Recording } from "../model/recording.js";
import { packRows, unpackRows } from "./packed-rows.js";

/** Of the recordings that were decoded, which hold their bytes anyway. */
const encodings = new WeakMap<Recording, Uint8Array>();

export function encodeRecording(recording: Recording): Uint8Array {
  return encodings.get(recording) ?? encodeAfresh(recording);
}

function encodeAfresh({ exchanges, events, traced, ...rest }: Recording): Uint8Array {
  const deflated = (value: unknown): Buffer => deflateRawSync(serialize(value), { level: 1 });
  const parts = [packRows(exchanges), ...[exchanges.kinds, events, traced].map(deflated)];
  const serializer = new Serializer();
  serializer.writeHeader();
  serializer.writeValue([rest, exchanges.kind.length, parts.map(({ length }) => length)]);
  for (const bytes of parts) serializer.writeRawBytes(bytes);
  return serializer.releaseBuffer();
}

/** After an edit to a rule or a route, most runs need none of the large parts, so each is unpacked on first use. */
export function decodeRecording(bytes: Uint8Array): Recording {
  const deserializer = new Deserializer(bytes);
  deserializer.readHeader();
  const [recording, count, lengths] = deserializer.readValue();
  const [rows, kinds, events, traced] = (lengths as number[]).map((length) => deserializer.readRawBytes(length));
  const inflated = (part: Buffer): never => deserialize(inflateRawSync(part)) as never;
  onFirstUse(recording, "exchanges", () => unpackRows(rows!, inflated(kinds!), count));
  onFirstUse(recording, "events", () => inflated(events!));
  onFirstUse(recording, "traced", () => inflated(traced!));
  encodings.set(recording, bytes);
  return recording;
}
