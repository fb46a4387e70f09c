// Turns the scrapes of one page into differences.

import { dropLabels, labelKey } from "../../prometheus/promql/labels.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Exposition, SampledFamily } from "../../prometheus/scrape/exposition.js";
import type { Rise, Rises } from "./experiment.js";

export const isCounting = ({ type }: Pick<SampledFamily, "type">): boolean => type !== "gauge";

/** A counter or histogram went down, or left the page and came back. */
export class CountWentBack extends Error {
  constructor(readonly family: string) {
    super(`${family} went back`);
  }
}

export class Ledger {
  /** The latest level of every label set that the page has ever had, and the last scrape that had it. */
  readonly #levels = new Map<string, Map<string, Rise & { scrape: number }>>();
  #scrapes = 0;

  /** What has risen since the last scrape. A series that is new rose from 0. */
  enter(scrape: Exposition): Rises {
    const rises: Rises = new Map();
    this.#scrapes++;
    for (const family of scrape.values()) {
      const known = this.#levels.get(family.name) ?? new Map();
      this.#levels.set(family.name, known);
      const isMonotonic = family.type === "counter" || family.type === "histogram";
      for (const [key, { labels, count, sum }] of levelsOf(family)) {
        const last = known.get(key) ?? { count: 0, sum: 0, scrape: this.#scrapes - 1 };
        const wasAway = last.count > 0 && last.scrape < this.#scrapes - 1;
        if (isMonotonic && (count < last.count || wasAway)) throw new CountWentBack(family.name);
        known.set(key, { labels, count, sum, scrape: this.#scrapes });
        if (count !== last.count)
          addRise(rises, family.name, { labels, count: count - last.count, sum: sum - last.sum });
      }
    }
    return rises;
  }
}

export function levelsOf({ name, type, series }: SampledFamily): Map<string, Rise> {
  const levels = new Map<string, Rise>();
  const hasParts = type === "histogram" || type === "summary";
  for (const one of series) {
    const part = !hasParts || one.name === `${name}_count` ? "count" : one.name === `${name}_sum` ? "sum" : undefined;
    if (!part || !Number.isFinite(one.value)) continue;
    const key = labelKey(one.labels);
    if (!levels.has(key)) levels.set(key, { labels: one.labels, count: 0, sum: 0 });
    levels.get(key)![part] += one.value;
  }
  return levels;
}

function addRise(rises: Rises, family: string, { labels, count, sum }: Rise): void {
  const known = rises.get(family) ?? new Map<string, Rise>();
  const key = labelKey(labels);
  const earlier = known.get(key) ?? { count: 0, sum: 0 };
  rises.set(family, known.set(key, { labels, count: earlier.count + count, sum: earlier.sum + sum }));
}

export function summed(all: Rises[], relabel = (_family: string, labels: Labels): Labels => labels): Rises {
  const total: Rises = new Map();
  for (const [family, rises] of all.flatMap((one) => [...one])) {
    for (const rise of rises.values()) addRise(total, family, { ...rise, labels: relabel(family, rise.labels) });
  }
  return total;
}

/** The labels that have one value on each page, and not the same on any two. */
export function replicaLabels(pages: SampledFamily[]): string[] {
  const filled = pages.filter(({ series }) => series.length > 0);
  if (filled.length < 2) return [];
  return Object.keys(dropLabels(filled[0]!.series[0]!.labels, ["le", "quantile"])).filter((name) => {
    const values = filled.map(({ series }) => new Set(series.map(({ labels }) => labels[name])));
    return values.every(({ size }) => size === 1) && new Set(values.flatMap((one) => [...one])).size === filled.length;
  });
}
