// What one process of a live world shows to a scrape.
import { type Family, UP } from "../../model/metrics/family.js";
import type { Setting } from "../../model/metrics/fields.js";
import {
  type Scraping,
  scrapedLabels,
  storedLabels,
  type TargetName,
  targetLabels,
} from "../../model/metrics/metrics.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Store } from "../../prometheus/promql/store.js";
import { seriesText, valueText } from "../stack/exposition.js";
import { Meters, type Reading } from "./meters.js";

/** Where a counter stood in the backfilled past and in prom-client, at the moment when the one gave way to the other. */
interface Seam {
  past: number;
  live: number;
}

export class ProcessPage {
  /** Those of its `up`. */
  readonly labels: Labels;
  meters: Meters;
  isUp = true;
  #seams = Promise.resolve(new Map<string, Seam>());
  readonly #stored = new Map<string, Labels | undefined>();
  readonly #families: Family[];

  constructor(
    private readonly target: TargetName,
    families: readonly Family[],
    private readonly scraping: Scraping,
    private readonly setting: Setting,
  ) {
    this.labels = targetLabels(scraping.metrics, UP, target);
    this.#families = families.filter((family) => family !== UP && family.exporter === target.exporter);
    this.meters = this.#newMeters();
  }

  /** A new process has forgotten what the last one counted. */
  restart(): void {
    this.meters = this.#newMeters();
    this.#seams = Promise.resolve(new Map());
  }

  /** From now on, each counter goes on from its last sample in `past`, so that Prometheus sees no reset. */
  continueFrom(past: Store): void {
    this.#seams = this.meters.read().then((readings) => {
      const seams = new Map<string, Seam>();
      for (const [key, reading] of readings) {
        const labels = reading.family.type === "gauge" ? undefined : this.#labelsOf(key, reading);
        if (labels) seams.set(key, { past: past.get(labels)?.values.at(-1) ?? 0, live: reading.value });
      }
      return seams;
    });
  }

  /**
   * Series come with their final labels. One process can stand for several of the team's scrape jobs, which no single
   * job of ours could relabel. A label of `up` that a series lacks is given empty, or Prometheus would add it.
   */
  async text(): Promise<string> {
    const [readings, seams] = await Promise.all([this.meters.read(), this.#seams]);
    const blanks = Object.fromEntries(Object.keys(this.labels).map((name) => [name, ""]));
    let text = "";
    for (const [key, reading] of readings) {
      const labels = this.#labelsOf(key, reading);
      const { past = 0, live = 0 } = seams.get(key) ?? {};
      if (labels) text += `${seriesText({ ...blanks, ...labels })} ${valueText(past + (reading.value - live))}\n`;
    }
    return text;
  }

  #newMeters(): Meters {
    return new Meters(this.#families, this.setting, this.scraping.intervals.scrape);
  }

  #labelsOf(key: string, { family, part, labels }: Reading): Labels | undefined {
    if (!this.#stored.has(key)) {
      const { scraping, target } = this;
      const scraped = scrapedLabels(scraping, part, labels, targetLabels(scraping.metrics, family, target));
      this.#stored.set(key, storedLabels(scraping, family, scraped));
    }
    return this.#stored.get(key);
  }
}
