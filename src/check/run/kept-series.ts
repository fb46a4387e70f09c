// What the recording rules wrote stays in the cache, so that an edited rule needs none of the rules that it reads.

import { deserialize, serialize } from "node:v8";
import { type CacheEntry, readEntry, writeEntry } from "../../base/cache-entry.js";
import type { Series } from "../../prometheus/promql/series.js";

/** By the signature of the rule that wrote them. */
export type Written = Map<string, Series[]>;

/** Most series of a run never move, and have one number for all their values. */
type Packed = Omit<Series, "values"> & { values: Float64Array | number };

/** More would take longer to store than to make again. */
const MOST_SAMPLES = 1_000_000;

export function readWritten(entry: CacheEntry): Written {
  const stored = readEntry(entry);
  const kept: [string, Packed[]][] = stored ? deserialize(stored) : [];
  const unpacked = ({ values, ...series }: Packed): Series => ({
    ...series,
    values: typeof values === "number" ? new Float64Array(series.times.length).fill(values) : values,
  });
  return new Map(kept.map(([signature, all]) => [signature, all.map(unpacked)]));
}

export function keepWritten(entry: CacheEntry, written: Written): void {
  if ([...written.values()].flat().reduce((sum, { values }) => sum + values.length, 0) > MOST_SAMPLES) return;
  const packed = ({ values, ...series }: Series): Packed => ({
    ...series,
    values: isConstant(values) ? values[0]! : values,
  });
  writeEntry(entry, serialize([...written].map(([signature, all]) => [signature, all.map(packed)])));
}

function isConstant(values: Float64Array): boolean {
  for (let i = 1; i < values.length; i++) if (!Object.is(values[i], values[0])) return false;
  return values.length > 0;
}
