// A call that stands for several stands for calls that are spread in time, so a scrape sees their mean in flight.
import type { Family } from "../../model/metrics/family.js";
import type { Setting } from "../../model/metrics/fields.js";
import { FamilyReader } from "../../model/metrics/reader.js";
import type { ExchangeKind } from "../../model/recording.js";
import type { Labels } from "../../prometheus/promql/series.js";

interface Flight {
  family: Family;
  labels: Labels;
  weight: number;
  from: number;
  to: number;
}

export class Spread {
  readonly #readers: [Family, FamilyReader][];
  #flights: Flight[] = [];

  /** The mean is over the last `interval`. */
  constructor(
    families: readonly Family[],
    setting: Setting,
    private readonly interval: number,
  ) {
    const gauges = families.filter(({ measure }) => measure === "inflight");
    this.#readers = gauges.map((family) => [family, new FamilyReader(family, setting)]);
  }

  /** In flight until the function that it returns is called. */
  started(kind: ExchangeKind, weight: number): () => void {
    const flights = this.#readers.flatMap(([family, reader]) => {
      const labels = reader.labelsOf(kind);
      return labels ? { family, labels, weight, from: Date.now(), to: Infinity } : [];
    });
    this.#flights.push(...flights);
    return () => {
      for (const flight of flights) flight.to = Date.now();
    };
  }

  /** Several may be of one series. */
  shares(): { family: Family; labels: Labels; value: number }[] {
    const now = Date.now();
    const since = now - this.interval;
    this.#flights = this.#flights.filter(({ to }) => to > since);
    return this.#flights.map(({ family, labels, weight, from, to }) => ({
      family,
      labels,
      value: (weight * (Math.min(to, now) - Math.max(from, since))) / this.interval,
    }));
  }
}
