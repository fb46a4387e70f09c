// What the recording rules wrote stays in the cache, so that an edited rule needs none of the rules that it reads.

import { deserialize, serialize } from "node:v8";
import { remember } from "../../base/memo.js";
import { type PackedFloats, packFloats, unpackFloats } from "../../base/packed-floats.js";
import type { Labels, Series } from "../../prometheus/promql/series.js";

/** One rule's series: their labels as JSON, and the times, values and staleness markers of each in turn. */
type Packed = [labels: string, floats: PackedFloats];

/** By the signature of the rule that wrote them. */
export type Written = Map<string, Packed>;

/** More would take longer to store than to make again. */
const MOST_NUMBERS = 1_000_000;
const NEVER_STALE = new Float64Array();

export function decodeWritten(bytes: Uint8Array | undefined): Written {
  return bytes ? deserialize(bytes) : new Map();
}

export function encodeWritten(written: Written): Uint8Array | undefined {
  const numbers = [...written.values()].reduce((sum, [, floats]) => sum + floats.length, 0);
  return numbers <= MOST_NUMBERS ? serialize(written) : undefined;
}

export function packSeries(series: readonly Series[]): Packed {
  const arrays = series.flatMap(({ times, values, staleAt }) => [
    times,
    values,
    staleAt?.length ? Float64Array.from(staleAt) : NEVER_STALE,
  ]);
  return [JSON.stringify(series.map(({ labels }) => labels)), packFloats(arrays)];
}

/** The same objects in run after run, so that what is worked out from them is kept. */
const labelSets = new Map<string, Labels[]>();

export function unpackSeries([text, floats]: Packed): Series[] {
  const arrays = unpackFloats(floats);
  return remember(labelSets, text, (): Labels[] => JSON.parse(text), 1000).map((labels, i) => ({
    labels,
    times: arrays[3 * i]!,
    values: arrays[3 * i + 1]!,
    staleAt: [...arrays[3 * i + 2]!],
  }));
}
