// What a recording shows on the wire stays in the cache, as to find it takes a pass over every exchange.

import { deserialize, serialize } from "node:v8";
import type { Cache } from "../../base/cache.js";
import { readEntry, writeEntry } from "../../base/cache-entry.js";
import { exactText } from "../../base/exact-text.js";
import type { Recording } from "../../model/recording.js";
import { originOf } from "../../record/origin.js";
import type { Plan } from "../../setup/scenario/plan.js";
import type { Seen } from "../judge/record.js";
import { seenIn } from "../judge/seen.js";

export function keptSeen(recording: Recording, plan: Plan, cache: Cache | undefined): Seen {
  const origin = originOf(recording);
  const inputs = origin && exactText([origin, plan]);
  if (!cache || !inputs) return seenIn(recording, plan);
  const entry = cache.entry(`seen ${inputs}`);
  const stored = readEntry(entry);
  if (stored) return deserialize(stored);
  const seen = seenIn(recording, plan);
  writeEntry(entry, serialize(seen));
  return seen;
}
