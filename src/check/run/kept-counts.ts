// What the exporters showed stays in the cache. It doesn't depend on the rules, and to count it takes every exchange.

import { deserialize, serialize } from "node:v8";
import type { Cache } from "../../base/cache.js";
import { readEntry, writeEntry } from "../../base/cache-entry.js";
import { exactText } from "../../base/exact-text.js";
import { memo, remember } from "../../base/memo.js";
import { type PackedFloats, packFloats, unpackFloats } from "../../base/packed-floats.js";
import { type Count, type Counted, type Counts, countRecording } from "../../model/metrics/counts.js";
import type { ExporterKind, Family } from "../../model/metrics/family.js";
import type { Scraping } from "../../model/metrics/metrics.js";
import { trackKey } from "../../model/metrics/tally.js";
import { digestOf } from "../../prometheus/rules/signatures.js";
import { originOf } from "../../record/origin.js";

/** A family's tracks without their parts, as JSON, and all those parts. */
type Packed = [tracks: string, parts: PackedFloats];

interface Kept {
  events: Counts["events"];
  /** By the family's place in the config. `up` has none, so -1. */
  families: Map<number, Packed>;
}

type Described = [exporter: ExporterKind, instance: string, index: number, labels: Counted["labels"]];

/** Stands for all that `measure` may read of a config. The two that are left out only analyse rules. */
export const scrapingDigest: (scraping: Scraping) => string | null = memo(({ metrics, intervals, major }) => {
  const { isAbsent: _, isUnscraped: __, sample, others = [], ...data } = metrics;
  const theirs = others.map(scrapingDigest);
  const text = exactText([data, sample && [...sample], intervals.scrape, major, theirs]);
  return text === undefined || theirs.includes(null) ? null : digestOf(text);
}, new WeakMap());

export function keptCounts(cache: Cache): Count {
  return (counting, families) => {
    const { recording, healthy, scraping, scrapes } = counting;
    const inputs = [originOf(recording)?.key, originOf(healthy)?.key, scrapingDigest(scraping)];
    if (!inputs.every(Boolean)) return countRecording(counting, families);
    const entry = cache.entry(`counts ${inputs} ${scrapes.interval} ${scrapes.phase} ${scrapes.until}`);
    const stored = readEntry(entry);
    const kept: Kept = stored ? deserialize(stored) : { events: [], families: new Map() };
    const placeOf = (family: Family): number => scraping.metrics.families.indexOf(family);
    const missing = families.filter((family) => !kept.families.has(placeOf(family)));
    const fresh = !stored || missing.length > 0 ? countRecording(counting, missing) : undefined;
    if (fresh) {
      kept.events = fresh.events;
      for (const [family, tracks] of fresh.families) kept.families.set(placeOf(family), pack(tracks));
      writeEntry(entry, serialize(kept));
    }
    const tracksOf = (family: Family): Counted[] =>
      fresh?.families.get(family) ?? unpack(family, kept.families.get(placeOf(family))!);
    return { events: kept.events, families: new Map(families.map((family) => [family, tracksOf(family)])) };
  };
}

function pack(tracks: Counted[]): Packed {
  const described = tracks.map(
    ({ target, labels }): Described => [target.exporter, target.instance, target.index, labels],
  );
  return [JSON.stringify(described), packFloats(tracks.flatMap(({ parts }) => parts))];
}

/** The same tracks come up in run after run. */
const parsedFor = memo((_: Family) => new Map<string, Omit<Counted, "parts">[]>(), new WeakMap());

function unpack(family: Family, [text, floats]: Packed): Counted[] {
  const parse = (): Omit<Counted, "parts">[] =>
    JSON.parse(text).map(([exporter, instance, index, labels]: Described) => {
      const target = { exporter, instance, index };
      return { key: trackKey(family, target, labels), target, labels };
    });
  const tracks = remember(parsedFor(family), text, parse, 1000);
  const all = unpackFloats(floats);
  const width = all.length / tracks.length;
  return tracks.map(({ key, target, labels }, i) => ({
    key,
    target,
    labels,
    parts: all.slice(i * width, (i + 1) * width),
  }));
}
