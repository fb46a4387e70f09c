// What a recording was made from, which is the key of all that the cache keeps of it.

import type { Cache } from "../base/cache.js";
import type { CacheEntry } from "../base/cache-entry.js";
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

const origins = new WeakMap<Recording, string>();

/** The same for two recordings only if they are alike. Undefined for one that the cache could not hold. */
export function originOf(recording: Recording): string | undefined {
  return origins.get(recording);
}

export function withOrigin(recording: Recording, origin: string | undefined): Recording {
  if (origin !== undefined) origins.set(recording, origin);
  return recording;
}
