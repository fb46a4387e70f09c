// A recording as the cache holds it.

import { Deserializer, Serializer } from "node:v8";
import type { Cache } from "../base/cache.js";
import type { CacheEntry } from "../base/cache-entry.js";
import { exactText } from "../base/exact-text.js";
import type { Recording } from "../model/recording.js";
import type { Setup } from "../setup/scenario/setup.js";

/** All that a shipped fault has. Any more may be a user's code, or name some, and nobody knows what that reads. */
const OF_SHIPPED_FAULT = new Set(["name", "options", "scope", "at", "until", "flap"]);

/** Undefined if the recording may depend on more than its set-up and our code. */
export function entryFor(setup: Setup, cache: Cache): CacheEntry | undefined {
  const isShipped = setup.faults.every((fault) => Object.keys(fault).every((key) => OF_SHIPPED_FAULT.has(key)));
  const text = isShipped ? exactText(setup) : undefined;
  return text === undefined ? undefined : cache.entry(`recording ${text}`);
}

export function encodeRecording({ exchanges, ...rest }: Recording): Buffer {
  const { kinds, kind, start, end, responseBytes, weight } = exchanges;
  const packed = [kind, start, end, responseBytes, weight].map(pack);
  const serializer = new Serializer();
  serializer.writeHeader();
  serializer.writeValue([rest, kinds, kind.length, packed.map(({ length }) => length)]);
  for (const bytes of packed) serializer.writeRawBytes(bytes);
  return serializer.releaseBuffer();
}

export function decodeRecording(bytes: Buffer): Recording {
  const deserializer = new Deserializer(bytes);
  deserializer.readHeader();
  const [rest, kinds, rows, lengths] = deserializer.readValue();
  const next = <T extends Column>(Type: new (length: number) => T): T =>
    unpack(deserializer.readRawBytes(lengths.shift()), new Type(rows));
  const exchanges = {
    kinds,
    kind: next(Uint16Array),
    start: next(Int32Array),
    end: next(Int32Array),
    responseBytes: next(Uint32Array),
    weight: next(Uint32Array),
  };
  return { ...rest, exchanges };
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

function unpack<T extends Column>(bytes: Uint8Array, column: T): T {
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
