// What the exporters show at each scrape of a recording. It is all that the later steps take from one.

import { groupBy, memo } from "../../base/memo.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Recording } from "../recording.js";
import type { Family } from "./family.js";
import type { Scraping, TargetName } from "./metrics.js";
import type { Scrapes } from "./scrapes.js";
import { steadyEvents } from "./steady.js";
import { Tally } from "./tally.js";

/** One label set of one family in one process. */
export interface Counted {
  /** The same in every recording. */
  key: string;
  target: TargetName;
  labels: Labels;
  /** For each of the family's parts, its value at each slot, or NaN where the series doesn't exist. */
  parts: Float64Array[];
}

export interface Counts {
  /** Only those in which a target came or went, or its scrapes began to fail or to work. */
  events: Recording["events"];
  /** What one family counts doesn't depend on which others are counted with it. */
  families: Map<Family, Counted[]>;
}

export interface Counting {
  recording: Recording;
  /** A gauge starts where this left it. */
  healthy: Recording;
  scraping: Scraping;
  scrapes: Scrapes;
}

export type Count = (counting: Counting, families: readonly Family[]) => Counts;

export const countRecording: Count = ({ recording, healthy, scraping, scrapes }, families) => {
  const tally = new Tally(recording, scraping.metrics, families, scrapes);
  const { tracks } = tally.readRecording(steadyEvents(healthy, scrapes.interval));
  const byFamily = groupBy(tracks, ([, { family }]) => family);
  const countedOf = (family: Family): Counted[] =>
    (byFamily.get(family) ?? []).map(([key, track]) => ({
      key,
      target: track.target,
      labels: track.labels,
      parts: track.values(),
    }));
  return {
    events: recording.events.filter(({ type }) => type === "target" || type === "scrapes"),
    families: new Map(families.map((family) => [family, countedOf(family)])),
  };
};

/** Scenarios share a healthy run. */
const healthyCounts = memo<Scraping["metrics"], (healthy: Recording) => Map<string, Counts>>(
  () => memo<Recording, Map<string, Counts>>(() => new Map(), new WeakMap()),
  new WeakMap(),
);

export function countHealthyRun(counting: Omit<Counting, "recording">, families: Family[], count: Count): Counts {
  const { healthy, scraping, scrapes } = counting;
  const byScrapes = healthyCounts(scraping.metrics)(healthy);
  const key = [scrapes.interval, scrapes.phase, scrapes.until].join();
  const known = byScrapes.get(key);
  const missing = families.filter((family) => !known?.families.has(family));
  if (known && missing.length === 0) return known;
  const { events, families: added } = count({ healthy, recording: healthy, scraping, scrapes }, missing);
  return byScrapes.set(key, { events, families: new Map([...(known?.families ?? []), ...added]) }).get(key)!;
}

/** Each track that either has, first those of the healthy run. */
export function pairTracks(
  family: Family,
  own: Counts,
  healthy: Counts,
): { track: Counted; own: Counted | undefined; healthy: Counted | undefined }[] {
  const unpaired = new Map(own.families.get(family)!.map((track) => [track.key, track]));
  const pairs: ReturnType<typeof pairTracks> = healthy.families.get(family)!.map((usual) => {
    const track = unpaired.get(usual.key);
    unpaired.delete(usual.key);
    return { track: track ?? usual, own: track, healthy: usual };
  });
  for (const track of unpaired.values()) pairs.push({ track, own: track, healthy: undefined });
  return pairs;
}
