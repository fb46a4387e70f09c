// A recording as the cache holds it.

import { Deserializer, deserialize, Serializer, serialize } from "node:v8";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Cache } from "../base/cache.js";
import type { CacheEntry } from "../base/cache-entry.js";
import { exactText } from "../base/exact-text.js";
import { memo, remember } from "../base/memo.js";
import type { Recording } from "../model/recording.js";
import type { Setup } from "../setup/scenario/setup.js";
import { packRows, unpackRows } from "./packed-rows.js";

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

/** On its way to another thread. */
export interface Sent {
  bytes: Uint8Array;
  origin: string | undefined;
}

const encodings = new WeakMap<Recording, Buffer>();

export const toSend = memo((recording: Recording): Sent => {
  const bytes = encodings.get(recording) ?? encodeRecording(recording);
  return { bytes, origin: originOf(recording) };
}, new WeakMap());

const lately = new Map<string | Sent, Recording>();

/** A recording that comes again soon is the same object. */
export function received(sent: Sent): Recording {
  const { bytes, origin } = sent;
  const decode = (): Recording => withOrigin(decodeRecording(Buffer.from(bytes)), origin);
  return remember(lately, origin ?? sent, decode, 64);
}

export function encodeRecording({ exchanges, events, traced, ...rest }: Recording): Buffer {
  const deflated = (value: unknown): Buffer => deflateRawSync(serialize(value), { level: 1 });
  const parts = [packRows(exchanges), ...[exchanges.kinds, events, traced].map(deflated)];
  const serializer = new Serializer();
  serializer.writeHeader();
  serializer.writeValue([rest, exchanges.kind.length, parts.map(({ length }) => length)]);
  for (const bytes of parts) serializer.writeRawBytes(bytes);
  return serializer.releaseBuffer();
}

/** After an edit to a rule or a route, most runs need none of the large parts, so each is unpacked on first use. */
export function decodeRecording(bytes: Buffer): Recording {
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

/** What a run shows must not depend on which others were selected with it. */
export function cutShort(recording: Recording, duration: number): Recording {
  if (recording.duration === duration) return recording;
  const shorter = {} as Recording;
  for (const name of Object.keys(recording)) onFirstUse(shorter, name, () => recording[name as keyof Recording]);
  onFirstUse(shorter, "duration", () => duration);
  onFirstUse(shorter, "events", () => recording.events.filter(({ at }) => at <= duration));
  const origin = originOf(recording);
  return withOrigin(shorter, origin && `${origin} until ${duration}`);
}

function onFirstUse(object: object, name: string, make: () => unknown): void {
  const get = (): unknown => {
    const value = make();
    Object.defineProperty(object, name, { value });
    return value;
  };
  Object.defineProperty(object, name, { get, enumerable: true, configurable: true });
}
