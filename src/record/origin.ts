// What a recording was made from, which is the key of all that the cache keeps of it.

import { deserialize, serialize } from "node:v8";
import type { Cache } from "../base/cache.js";
import { type CacheEntry, readEntry, writeEntry } from "../base/cache-entry.js";
import { exactText } from "../base/exact-text.js";
import type { Recording } from "../model/recording.js";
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

export interface Origin {
  /** The same for two recordings only if they are alike. */
  key: string;
  cache?: Cache | undefined;
}

const origins = new WeakMap<Recording, Origin>();

/** Undefined for a recording that the cache could not hold. */
export function originOf(recording: Recording): Origin | undefined {
  return origins.get(recording);
}

export function withOrigin(recording: Recording, origin: Origin | undefined): Recording {
  if (origin) origins.set(recording, origin);
  return recording;
}

/**
 * Keeps a result that takes a pass over every exchange in the cache that the recordings came from. `compute` may read
 * nothing but them and `inputs`, which must also tell it from any other.
 */
export function keptWith<T>(recordings: Recording[], inputs: unknown[], compute: () => T): T {
  const all = recordings.map(originOf);
  const text = all.every((origin) => origin?.cache) && exactText([all.map((origin) => origin!.key), inputs]);
  if (!text) return compute();
  const entry = all[0]!.cache!.entry(`of recordings ${text}`);
  const stored = readEntry(entry);
  if (stored) return deserialize(stored);
  const result = compute();
  writeEntry(entry, serialize(result));
  return result;
}
