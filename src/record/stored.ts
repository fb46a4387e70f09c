// A recording as the cache holds it.

import { Deserializer, deserialize, Serializer, serialize } from "node:v8";
import type { Cache } from "../base/cache.js";
import type { CacheEntry } from "../base/cache-entry.js";
import { exactText } from "../base/exact-text.js";
import type { Exchanges, Recording } from "../model/recording.js";
import type { Setup } from "../setup/scenario/setup.js";

/** All that a shipped fault has. Any more may be a user's code, or name some, and nobody knows what that reads. */
const OF_SHIPPED_FAULT = new Set(["name", "options", "scope", "at", "until", "flap"]);

/** Undefined if the recording may depend on more than its set-up and our code. */
export function entryFor(setup: Setup, cache: Cache): CacheEntry | undefined {
  const isShipped = setup.faults.every((fault) =>
    Object.entries(fault).every(([key, value]) => value === undefined || OF_SHIPPED_FAULT.has(key)),
  );
  const text = isShipped ? exactText(setup) : undefined;
  return text === undefined ? undefined : cache.entry(`recording ${text}`);
}

const origins = new WeakMap<Recording, string>();

/** The same for two recordings only if they are alike. Undefined for one that the cache could not hold. */
export function originOf(recording: Recording): string | undefined {
  return origins.get(recording);
}

export function withOrigin(recording: Recording, origin: string | undefined): Recording {
  if (origin !== undefined) origins.set(recording, origin);
  return recording;
}

const COLUMNS = {
  kind: Uint16Array,
  start: Int32Array,
  end: Int32Array,
  responseBytes: Uint32Array,
  weight: Uint32Array,
} satisfies Record<Exclude<keyof Exchanges, "kinds">, unknown>;

export function encodeRecording({ exchanges, events, ...rest }: Recording): Buffer {
  const { kinds, kind } = exchanges;
  const packed = Object.keys(COLUMNS).map((name) => pack(exchanges[name as keyof typeof COLUMNS]));
  const parts = [...packed, serialize(events)];
  const serializer = new Serializer();
  serializer.writeHeader();
  serializer.writeValue([rest, kinds, kind.length, parts.map(({ length }) => length)]);
  for (const bytes of parts) serializer.writeRawBytes(bytes);
  return serializer.releaseBuffer();
}

/** After an edit to a route or an alert, most runs need neither the events nor the columns, so each is unpacked on first use. */
export function decodeRecording(bytes: Buffer): Recording {
  const deserializer = new Deserializer(bytes);
  deserializer.readHeader();
  const [rest, kinds, rows, lengths] = deserializer.readValue();
  const parts = (lengths as number[]).map((length) => deserializer.readRawBytes(length));
  const exchanges = { kinds } as Exchanges;
  for (const [i, [name, Type]] of Object.entries(COLUMNS).entries())
    onFirstUse(exchanges, name, () => unpack(parts[i]!, new Type(rows)));
  const recording = { exchanges, ...rest };
  onFirstUse(recording, "events", () => deserialize(parts.at(-1)!));
  return recording;
}

function onFirstUse(object: object, name: string, make: () => unknown): void {
  const get = (): unknown => {
    const value = make();
    Object.defineProperty(object, name, { value });
    return value;
  };
  Object.defineProperty(object, name, { get, enumerable: true, configurable: true });
}

type Column = Uint16Array | Int32Array | Uint32Array;

/** Each difference from the row before, as a zigzag varint. That is a third of the size, far quicker than deflate. */
function pack(column: Column): Uint8Array {
  const bytes = Buffer.allocUnsafe(5 * column.length);
  let length = 0;
  for (let row = 0, last = 0; row < column.length; last = column[row++]!) {
    const difference = (column[row]! - last) | 0;
    let rest = (difference << 1) ^ (difference >> 31);
    for (; rest & ~127; rest >>>= 7) bytes[length++] = rest | 128;
    bytes[length++] = rest;
  }
  return bytes.subarray(0, length);
}

function unpack(bytes: Uint8Array, column: Column): Column {
  for (let row = 0, at = 0, last = 0; row < column.length; row++) {
    let byte = bytes[at++]!;
    let zigzag = byte & 127;
    for (let shift = 7; byte > 127; shift += 7) {
      byte = bytes[at++]!;
      zigzag |= (byte & 127) << shift;
    }
    last = (last + ((zigzag >>> 1) ^ -(zigzag & 1))) | 0;
    column[row] = last;
  }
  return column;
}
