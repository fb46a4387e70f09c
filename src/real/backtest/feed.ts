// Reads history in legs, which are consecutive periods, and holds only the samples that the rules can still read.

import pLimit from "p-limit";
import { DAY, HOUR, MINUTE, SECOND } from "../../base/duration.js";
import { LIMITS } from "../../base/limits.js";
import { joined, type Period } from "../../base/period.js";
import { listSeries } from "../../prometheus/api/history.js";
import { ApiError } from "../../prometheus/api/request.js";
import { labelKey } from "../../prometheus/promql/labels.js";
import { LOOKBACK } from "../../prometheus/promql/reads.js";
import type { Labels, Series } from "../../prometheus/promql/series.js";
import { Store } from "../../prometheus/promql/store.js";
import { TrailingSeries } from "../../prometheus/promql/trailing-series.js";
import { SignsOfLife, stretchesOf, UP } from "./holes.js";
import { restoreMarkers, spacingOf, withRemovalsDelayed } from "./markers.js";
import { planReads, type Read, type Use } from "./reads.js";
import { anyOf, type HistorySource, MOST_FAILURES, Selection } from "./source.js";

const AT_ONCE = 2;
const SAMPLES_IN_A_LEG = 4_000_000;
const SHORTEST_LEG = 5 * MINUTE;
/** The time between samples, until some have been read. */
const ASSUMED_SPACING = 15 * SECOND;
/** Jobs in one selector of `up`. */
const JOBS_AT_ONCE = 50;

export type Trouble =
  { kind: "unread"; why: string } | { kind: "partial" | "histograms" | "too_many_series" | "too_many_samples" };

export interface SeenSeries {
  labels: Labels;
  /** When it had samples. */
  stretches: Period[];
}

/** A read, and how it has gone. */
export interface Reading extends Read {
  selection: Selection;
  held: TrailingSeries;
  /** Every series that came. */
  seen: Map<string, SeenSeries>;
  troubles: (Trouble & Period)[];
  failures: number;
  isOver: boolean;
}

const isUp = ({ matchers }: Read): boolean =>
  matchers.some(({ name, op, value }) => name === UP.name && op === "=" && value === UP.value);

export class Feed {
  readonly life = new SignsOfLife();
  readings: Reading[] = [];
  readonly #limit = pLimit(AT_ONCE);
  #spacing: number | undefined;

  /** `grace` is for how long a series may be missing unnoticed. `isOurs` says which stored series to leave out. */
  constructor(
    private readonly source: HistorySource,
    readonly whole: Period,
    readonly grace: number,
    private readonly isOurs: (labels: Labels) => boolean,
  ) {}

  /** Asks the index what there is. The `up` of each job is read too: it shows when its targets were scraped. */
  async open(uses: readonly Use[]): Promise<void> {
    const first = await Promise.all(planReads(uses).map((read) => this.#limit(() => this.#begin(read))));
    const jobs = [...new Set(first.flatMap(({ selection }) => selection.listed.flatMap(({ job }) => job ?? [])))];
    const ups = Array.from({ length: Math.ceil(jobs.length / JOBS_AT_ONCE) }, (_, i) => ({
      matchers: [UP, anyOf("job", jobs.slice(i * JOBS_AT_ONCE, (i + 1) * JOBS_AT_ONCE))],
      from: this.whole.from,
      reach: LOOKBACK + 1,
      needsMarkers: true,
      uses: [],
    }));
    this.readings = [...first, ...(await Promise.all(ups.map((read) => this.#limit(() => this.#begin(read)))))];
  }

  /** What a Prometheus lacks, its rules lacked too. A store may have lost what the rules saw. */
  lostJobs(): { job: string; period: Period }[] {
    return this.source.kind === "store" ? this.life.lostJobs(this.whole) : [];
  }

  /** How long the next leg may be, for rules that are evaluated this often. */
  legLength(interval: number): number {
    const series = this.readings.reduce(
      (sum, { selection, seen }) => sum + Math.max(selection.listed.length, seen.size),
      1,
    );
    const length = (SAMPLES_IN_A_LEG * Math.min(this.#spacing ?? ASSUMED_SPACING, 2 * interval)) / series;
    return Math.round(Math.max(SHORTEST_LEG, Math.min(length, this.#spacing === undefined ? 6 * HOUR : DAY)));
  }

  /** All that the evaluations in this leg read. */
  async advance(leg: Period): Promise<Store> {
    for (const { held, reach } of this.readings) held.forget(leg.from - reach);
    const due = this.readings.filter(({ isOver, from }) => !isOver && from < leg.to);
    const lacks = await Promise.all(due.map((reading) => this.#limit(() => this.#read(reading, leg))));
    const upsNow = (): Series[] => this.readings.filter(isUp).flatMap(({ held }) => held.all());
    const ups = upsNow();
    for (const reading of due.filter(({ needsMarkers }, i) => needsMarkers && lacks[i])) {
      const { api } = this.source;
      await restoreMarkers(api, reading.matchers, reading.held, ups, leg).catch((error) =>
        this.#fail(reading, leg, error),
      );
    }
    this.life.noteTargets(upsNow());
    this.#keepToLimit(leg);
    // Two selectors may share a series. Both end now, so the longer has all of the other.
    const longest = new Map<string, Series>();
    for (const series of this.readings.flatMap(({ held }) => held.all())) {
      const key = labelKey(series.labels);
      if (series.times.length > (longest.get(key)?.times.length ?? -1)) longest.set(key, series);
    }
    const all = [...longest.values()];
    return new Store(this.source.kind === "scraper" ? withRemovalsDelayed(all, upsNow()) : all);
  }

  async #begin(read: Read): Promise<Reading> {
    const { api, externalLabels } = this.source;
    const period = { from: read.from, to: this.whole.to };
    const selected = (listed: Labels[]): Selection => new Selection(read.matchers, listed, externalLabels);
    const reading: Reading = {
      ...read,
      selection: selected([]),
      held: new TrailingSeries(),
      seen: new Map(),
      troubles: [],
      failures: 0,
      isOver: false,
    };
    try {
      const { data, isPartial } = await listSeries(api, read.matchers, period, LIMITS.historySeries + 1);
      if (data.length > LIMITS.historySeries) this.#end(reading, period.from, { kind: "too_many_series" });
      else {
        reading.selection = selected(data);
        // Remote read carries no warnings, so this may be the only one.
        if (isPartial) reading.troubles.push({ kind: "partial", ...period });
      }
    } catch (error) {
      // The samples can be had without the list, though not by remote read.
      if (!(error instanceof ApiError)) throw error;
    }
    return reading;
  }

  /** Says whether the samples came without their markers. */
  async #read(reading: Reading, leg: Period): Promise<boolean> {
    const period = { from: Math.max(leg.from, reading.from), to: leg.to };
    try {
      const answer = await this.source.read(reading.selection, period, this.#spacing ?? ASSUMED_SPACING);
      const series = answer.data.filter(({ labels }) => !this.isOurs(labels));
      this.life.note(answer.data);
      reading.held.append(series);
      reading.failures = 0;
      for (const { labels, times } of series) {
        const stretches = joined(
          [...(reading.seen.get(labelKey(labels))?.stretches ?? []), ...stretchesOf(times)],
          this.grace,
        );
        if (stretches.length > 0) reading.seen.set(labelKey(labels), { labels, stretches });
      }
      const spacing = series[0] && spacingOf(series[0].times);
      if (spacing) this.#spacing = Math.min(this.#spacing ?? spacing, spacing);
      if (answer.isPartial) reading.troubles.push({ kind: "partial", ...period });
      if (answer.hasHistograms) reading.troubles.push({ kind: "histograms", ...period });
      if (reading.seen.size > LIMITS.historySeries) this.#end(reading, period.from, { kind: "too_many_series" });
      return !answer.hasMarkers;
    } catch (error) {
      this.#fail(reading, period, error);
      return false;
    }
  }

  #fail(reading: Reading, period: Period, error: unknown): void {
    if (!(error instanceof ApiError)) throw error;
    const trouble = { kind: "unread", why: error.message } as const;
    if (++reading.failures === MOST_FAILURES) this.#end(reading, period.from, trouble);
    else reading.troubles.push({ ...trouble, ...period });
  }

  #end(reading: Reading, from: number, trouble: Trouble): void {
    reading.troubles.push({ ...trouble, from, to: this.whole.to });
    reading.held = new TrailingSeries();
    reading.isOver = true;
  }

  #keepToLimit(leg: Period): void {
    const sizeOf = ({ held }: Reading): number =>
      [...new Set(held.all().flatMap(({ times, values }) => [times, values]))].reduce(
        (sum, { length }) => sum + length,
        0,
      );
    const bySize = this.readings.map((reading) => ({ reading, size: sizeOf(reading) })).sort((a, b) => a.size - b.size);
    let total = 0;
    for (const { reading, size } of bySize) {
      total += size;
      if (total > LIMITS.historySamples) this.#end(reading, leg.from, { kind: "too_many_samples" });
    }
  }
}
