import { LIMITS } from "../../base/limits.js";
import { memo, reusingLast } from "../../base/memo.js";
import { InputError } from "../../base/problem.js";
import type { Labels, Series } from "../../prometheus/promql/series.js";
import type { Recording } from "../recording.js";
import type { ScrapeColumn } from "./column.js";
import { type Count, type Counted, countHealthyRun, countRecording, pairTracks } from "./counts.js";
import { withFailedScrapes } from "./failed-scrapes.js";
import { type Family, familyParts, seriesNames, UP } from "./family.js";
import { type Scraping, scrapedLabels, storedLabels, targetLabels } from "./metrics.js";
import { pipedSeries } from "./pipeline.js";
import { platformColumns } from "./platform.js";
import { sampledColumns } from "./sampled.js";
import { ScrapedTargets, Scrapes, UPTIME } from "./scrapes.js";
import { SeriesBuilder } from "./series-builder.js";
import { steadyPeriod, withPast } from "./steady.js";

export interface MeasureOptions {
  /** The Unix time of the scenario's start. */
  epoch: number;
  /** Some scrape falls this long after the start. */
  phase: number;
  /** How much healthy past the series of this name need, or undefined if nothing reads them. */
  past(name: string): number | undefined;
  /** In place of `UPTIME`. Further back than this, counters are below 0, which changes no rate. */
  uptime?: number | undefined;
  /** In place of `countRecording`. */
  count?: Count | undefined;
}

/** One series that is read, and how many scrapes of past it needs. */
interface Wanted {
  family: Family;
  track: Counted;
  labels: Labels;
  recorded: Float64Array | undefined;
  steady: Float64Array | undefined;
  past: number;
}

/** The series that Prometheus would hold of a recording, after a past like the healthy run's. */
export function measure(
  recording: Recording,
  healthy: Recording,
  scraping: Scraping,
  options: MeasureOptions,
): Series[] {
  const { count = countRecording, uptime = UPTIME } = options;
  const interval = scraping.intervals.scrape;
  const phase = ((options.phase % interval) + interval) % interval;
  const families = familiesRead(scraping, options.past);
  const scrapes = new Scrapes(interval, phase, recording.duration + 1);
  const counts = count({ recording, healthy, scraping, scrapes }, families);
  const period = new Scrapes(interval, phase, steadyPeriod(interval));
  const usual = countHealthyRun({ healthy, scraping, scrapes: period }, families, count);
  if (families.reduce((sum, family) => sum + counts.families.get(family)!.length, 0) > LIMITS.series)
    throw tooManySeries();

  const scrapesIn = (past: number): number => Math.ceil(past / interval) + 1;
  const wanted: Wanted[] = [];
  for (const family of families) {
    for (const { track, own, healthy: steady } of pairTracks(family, counts, usual)) {
      storedPartLabels(scraping, family, track).forEach((labels, part) => {
        const past = labels && options.past(labels.__name__!);
        if (past === undefined) return;
        const recorded = own?.parts[part];
        wanted.push({ family, track, labels: labels!, recorded, steady: steady?.parts[part], past: scrapesIn(past) });
      });
    }
  }
  if (wanted.length > LIMITS.series) throw tooManySeries();
  const age = Math.ceil(uptime / steadyPeriod(interval));
  const extend = reusingLast(
    withPast,
    (a, b) => a.recorded === b.recorded && a.steady === b.steady && a.past === b.past && a.since === b.since,
  );
  const targets = new ScrapedTargets(counts, scrapes);
  const declared: ScrapeColumn[] = [];
  for (const { family, track, labels, recorded, steady, past } of wanted) {
    const { exporter, instance } = track.target;
    const since = targets.named(exporter, instance)?.since;
    if (!since) continue;
    const values = extend({ family, recorded, steady, since, past, age });
    declared.push({ labels, values, before: past, isServers: exporter === "server" && !family.target });
  }
  const replicas = targets.all.filter(({ exporter }) => exporter === "server");
  const columns = declared.concat(
    sampledColumns(scraping, replicas, scrapes, options),
    platformColumns(scraping, replicas, scrapes, options.past),
  );
  if (columns.length > LIMITS.series) throw tooManySeries();
  const builder = new SeriesBuilder((scrape) => options.epoch + scrapes.timeOf(scrape));
  const seriesOf = reusingLast(
    (column: ScrapeColumn) => pipedSeries(column, scraping, builder),
    (a, b) => a.values === b.values,
  );
  const all: Series[] = [];
  for (const column of withFailedScrapes(columns, counts, scrapes)) {
    const series = seriesOf(column);
    if (series) all.push(series.labels === column.labels ? series : { ...series, labels: column.labels });
  }
  return all;
}

export function familiesRead({ metrics }: Scraping, past: MeasureOptions["past"]): Family[] {
  const mayRename = metrics.relabelling.some(
    ({ action, targetLabel }) => targetLabel === "__name__" || targetLabel.includes("$") || action === "labelmap",
  );
  const isRead = (family: Family): boolean => seriesNames(family).some((name) => past(name) !== undefined);
  return [UP, ...metrics.families].filter((family) => mayRename || isRead(family));
}

/** Label sets recur in every run. By the version of Prometheus, the target's index and the track's key. */
const knownLabels = memo(
  (_: Scraping["metrics"]) => memo((_: number) => memo((_: number) => new Map<string, (Labels | undefined)[]>())),
  new WeakMap(),
);

/** The stored labels of each of a track's parts; undefined for one that relabelling drops. */
export function storedPartLabels(
  scraping: Scraping,
  family: Family,
  { key, labels, target }: Omit<Counted, "parts">,
): (Labels | undefined)[] {
  const labelsOfParts = (): (Labels | undefined)[] => {
    const ofTarget = targetLabels(scraping.metrics, family, target);
    return familyParts(family).map((part) =>
      storedLabels(scraping, family, scrapedLabels(scraping, part, labels, ofTarget)),
    );
  };
  return memo(labelsOfParts, knownLabels(scraping.metrics)(scraping.major)(target.index))(key);
}

function tooManySeries(): InputError {
  return new InputError({
    message: `the metrics come to more than the limit of ${LIMITS.series} series`,
    next: "Declare fewer labels or buckets in firedrill.yaml.",
  });
}
