import { LIMITS } from "../../base/limits.js";
import { memo, reusingLast } from "../../base/memo.js";
import { InputError } from "../../base/problem.js";
import type { Labels, Series } from "../../prometheus/promql/series.js";
import type { Recording } from "../recording.js";
import type { ScrapeColumn } from "./column.js";
import { withFailedScrapes } from "./failed-scrapes.js";
import { type Family, familyParts, seriesNames, UP } from "./family.js";
import { type Scraping, scrapedLabels, storedLabels, targetLabels } from "./metrics.js";
import { pipedSeries } from "./pipeline.js";
import { platformColumns } from "./platform.js";
import { sampledColumns } from "./sampled.js";
import { Scrapes } from "./scrapes.js";
import { SeriesBuilder } from "./series-builder.js";
import { steadyEvents, steadyPeriod, withPast } from "./steady.js";
import { Tally } from "./tally.js";
import type { Track } from "./track.js";

export interface MeasureOptions {
  /** The Unix time of the scenario's start. */
  epoch: number;
  /** Some scrape falls this long after the start. */
  phase: number;
  /** How much healthy past the series of this name need, or undefined if nothing reads them. */
  past(name: string): number | undefined;
  /** No `past` is longer. With it, a counter's values don't depend on which other series are made. */
  longestPast?: number;
}

/** The series that Prometheus would hold of a recording, after a past like the healthy run's. */
export function measure(
  recording: Recording,
  healthy: Recording,
  scraping: Scraping,
  options: MeasureOptions,
): Series[] {
  const interval = scraping.intervals.scrape;
  const phase = ((options.phase % interval) + interval) % interval;
  const families = familiesRead(scraping, options.past);
  const scrapes = new Scrapes(interval, phase, recording.duration + 1);
  const recorded = tallyRecording(recording, healthy, scraping, families, scrapes);
  const steady = tallyHealthyRun(healthy, scraping, families, new Scrapes(interval, phase, steadyPeriod(interval)));
  if (recorded.tracks.size > LIMITS.series) throw tooManySeries();

  const scrapesIn = (past: number): number => Math.ceil(past / interval) + 1;
  const wanted = [...new Map([...steady.tracks, ...recorded.tracks])].flatMap(([key, track]) =>
    storedPartLabels(scraping, key, track).flatMap((labels, part) => {
      const past = labels && options.past(labels.__name__!);
      return past === undefined ? [] : { key, track, part, labels: labels!, past: scrapesIn(past) };
    }),
  );
  if (wanted.length > LIMITS.series) throw tooManySeries();
  // One age for all, so that a ratio of two counters holds.
  const longest = wanted.reduce((most, { past }) => Math.max(most, past), scrapesIn(options.longestPast ?? 0));
  const age = Math.ceil((longest * interval) / steadyPeriod(interval)) + 1;
  const extend = reusingLast(
    withPast,
    (a, b) => a.recorded === b.recorded && a.steady === b.steady && a.past === b.past,
  );
  const declared = wanted.flatMap(({ key, track: { family, target }, part, labels, past }): ScrapeColumn[] => {
    const since = recorded.targets.named(target.exporter, target.instance)?.since;
    if (!since) return [];
    const valuesIn = ({ tracks }: Tally): Float64Array | undefined => tracks.get(key)?.values()[part];
    const values = extend({ family, recorded: valuesIn(recorded), steady: valuesIn(steady), since, past, age });
    return [{ labels, values, before: past, isServers: target.exporter === "server" && !family.target }];
  });
  const replicas = recorded.targets.all.filter(({ exporter }) => exporter === "server");
  const columns = [
    ...declared,
    ...sampledColumns(scraping, replicas, scrapes, options),
    ...platformColumns(scraping, replicas, scrapes, options.past),
  ];
  if (columns.length > LIMITS.series) throw tooManySeries();
  const builder = new SeriesBuilder((scrape) => options.epoch + scrapes.timeOf(scrape));
  const seriesOf = reusingLast(
    (column: ScrapeColumn) => pipedSeries(column, scraping, builder),
    (a, b) => a.values === b.values,
  );
  return withFailedScrapes(columns, recording, scrapes).flatMap((column) => {
    const series = seriesOf(column);
    return series ? { ...series, labels: column.labels } : [];
  });
}

export function tallyRecording(
  recording: Recording,
  healthy: Recording,
  { metrics }: Scraping,
  families: readonly Family[],
  scrapes: Scrapes,
): Tally {
  return new Tally(recording, metrics, families, scrapes).readRecording(steadyEvents(healthy, scrapes.interval));
}

export function familiesRead({ metrics }: Scraping, past: MeasureOptions["past"]): Family[] {
  const mayRename = metrics.relabelling.some(
    ({ action, targetLabel }) => targetLabel === "__name__" || targetLabel.includes("$") || action === "labelmap",
  );
  const isRead = (family: Family): boolean => seriesNames(family).some((name) => past(name) !== undefined);
  return [UP, ...metrics.families].filter((family) => mayRename || isRead(family));
}

/** Scenarios share a healthy run, and label sets recur in every run. */
interface Memo {
  healthyRuns: WeakMap<Recording, Map<string, Tally>>;
  /** By the version of Prometheus and the target's index, and then by the track's key. */
  labels: Map<string, Map<string, (Labels | undefined)[]>>;
}
const memos = new WeakMap<Scraping["metrics"], Memo>();

function memoOf({ metrics }: Scraping): Memo {
  if (!memos.has(metrics)) memos.set(metrics, { healthyRuns: new WeakMap(), labels: new Map() });
  return memos.get(metrics)!;
}

export function tallyHealthyRun(healthy: Recording, scraping: Scraping, families: Family[], scrapes: Scrapes): Tally {
  const { healthyRuns } = memoOf(scraping);
  const known = healthyRuns.get(healthy) ?? new Map<string, Tally>();
  const key = [scrapes.interval, scrapes.phase, scrapes.until, ...families.map(({ name }) => name)].join();
  const tally = known.get(key) ?? tallyRecording(healthy, healthy, scraping, families, scrapes);
  healthyRuns.set(healthy, known.set(key, tally));
  return tally;
}

/** The stored labels of each of a track's parts; undefined for one that relabelling drops. */
export function storedPartLabels(scraping: Scraping, trackKey: string, track: Track): (Labels | undefined)[] {
  const { family, labels, target } = track;
  const known = memo(() => new Map(), memoOf(scraping).labels)(`${scraping.major} ${target.index}`);
  const partLabels = (): (Labels | undefined)[] => {
    const ofTarget = targetLabels(scraping.metrics, family, target);
    return familyParts(family).map((part) =>
      storedLabels(scraping, family, scrapedLabels(scraping, part, labels, ofTarget)),
    );
  };
  return memo(partLabels, known)(trackKey);
}

function tooManySeries(): InputError {
  return new InputError({
    message: `the metrics come to more than the limit of ${LIMITS.series} series`,
    next: "Declare fewer labels or buckets in firedrill.yaml.",
  });
}
