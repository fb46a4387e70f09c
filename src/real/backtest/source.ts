// Raw samples from a server, by the best means that it has.

import { MINUTE } from "../../base/duration.js";
import { escapeRegex } from "../../base/escape-regex.js";
import { lengthOf, type Period, pieces } from "../../base/period.js";
import { Refusal } from "../../prometheus/api/bulk.js";
import { type QueriedSamples, querySamples } from "../../prometheus/api/history.js";
import { remoteRead } from "../../prometheus/api/remote-read.js";
import { type Api, ApiError, NoAnswer } from "../../prometheus/api/request.js";
import { SampleBuffer } from "../../prometheus/api/sample-buffer.js";
import { labelKey, withLabels } from "../../prometheus/promql/labels.js";
import { type Matcher, matcher } from "../../prometheus/promql/matchers.js";
import type { Labels, Series } from "../../prometheus/promql/series.js";
import { TrailingSeries } from "../../prometheus/promql/trailing-series.js";

/** A query's answer is built in the server's memory, so it is kept to about this many samples. */
const SAMPLES_IN_A_QUERY = 1_000_000;
/** How a server says that a query was too large. It is then halved, this many times at most. */
const TOO_LARGE = [400, 413, 422, 504];
const HALVINGS = 4;
const SHORTEST_QUERY = MINUTE;
/** What fails this many times in a row is not asked for again. */
export const MOST_FAILURES = 3;

export const anyOf = (name: string, values: readonly string[]): Matcher =>
  matcher(name, "=~", values.map(escapeRegex).join("|"));

/** A selector, and the series that the index lists for it. */
export class Selection {
  /** Each series' own labels, by the labels that remote read gives it. Undefined if two series would look alike. */
  readonly ownLabels: Map<string, Labels> | undefined;

  constructor(
    readonly matchers: readonly Matcher[],
    readonly listed: readonly Labels[],
    externalLabels: Labels,
  ) {
    const own = new Map(listed.map((labels) => [labelKey(withLabels(externalLabels, labels)), labels]));
    this.ownLabels = own.size === listed.length ? own : undefined;
  }
}

export class HistorySource {
  /** How the samples came. */
  readonly means = new Set<"remote read" | "queries">();
  samples = 0;
  #remoteReadFailuresInARow = 0;

  /** `kind`: a Prometheus that scrapes, one that is sent its samples, or another store. */
  constructor(
    readonly api: Api,
    readonly externalLabels: Labels,
    readonly kind: "scraper" | "receiver" | "store",
  ) {}

  /** `spacing` is the time between samples that is expected. Throws an ApiError. */
  async read(selection: Selection, period: Period, spacing: number): Promise<QueriedSamples> {
    const series = await this.#remoteRead(selection, period);
    const longest = Math.max(SHORTEST_QUERY, (SAMPLES_IN_A_QUERY * spacing) / Math.max(1, selection.listed.length));
    const answer = series
      ? { data: series, isPartial: false, hasMarkers: true, hasHistograms: false }
      : await this.#query(selection.matchers, pieces(period, longest), HALVINGS);
    this.means.add(series ? "remote read" : "queries");
    for (const { values } of answer.data) this.samples += values.length;
    return answer;
  }

  async #remoteRead({ matchers, ownLabels }: Selection, period: Period): Promise<Series[] | undefined> {
    // If the first remote read fails, the server is taken not to offer it.
    const patience = this.means.has("remote read") ? MOST_FAILURES : 1;
    if (this.#remoteReadFailuresInARow >= patience || !ownLabels) return undefined;
    // Prometheus would take `cluster="a"` to be about its external label, and look for series that have none.
    const asked = matchers.map((one) =>
      one.op === "=" && Object.hasOwn(this.externalLabels, one.name) ? anyOf(one.name, [one.value]) : one,
    );
    try {
      const ask = (): Promise<Series[]> => remoteRead(this.api, asked, new SampleBuffer(period));
      // A connection that was kept alive may have been closed while the rules were evaluated.
      const series = await ask().catch((error) => (error instanceof NoAnswer ? ask() : Promise.reject(error)));
      const own = series.map((one) => ({ ...one, labels: ownLabels.get(labelKey(one.labels))! }));
      if (own.every(({ labels }) => labels)) {
        this.#remoteReadFailuresInARow = 0;
        return own;
      }
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
    }
    this.#remoteReadFailuresInARow++;
    return undefined;
  }

  async #query(matchers: readonly Matcher[], periods: Period[], halvings: number): Promise<QueriedSamples> {
    const all = new TrailingSeries();
    const flags = { isPartial: false, hasMarkers: true, hasHistograms: false };
    for (const period of periods) {
      const answer = await querySamples(this.api, matchers, new SampleBuffer(period)).catch((error) => {
        const isTooLarge = error instanceof Refusal && TOO_LARGE.includes(error.status);
        if (!isTooLarge || halvings === 0 || lengthOf(period) < 2 * SHORTEST_QUERY) throw error;
        return this.#query(matchers, pieces(period, Math.ceil(lengthOf(period) / 2)), halvings - 1);
      });
      all.append(answer.data);
      flags.isPartial ||= answer.isPartial;
      flags.hasMarkers &&= answer.hasMarkers;
      flags.hasHistograms ||= answer.hasHistograms;
    }
    return { ...flags, data: all.all() };
  }
}
