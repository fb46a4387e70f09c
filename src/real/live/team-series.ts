// The series of the team's own exporters, of which nothing is known but what they show.

import { declare, type Family } from "../../model/metrics/family.js";
import { withClashesRenamed } from "../../model/metrics/metrics.js";
import { storedBound } from "../../prometheus/promql/floats.js";
import { dropLabels, labelKey, withLabels } from "../../prometheus/promql/labels.js";
import type { Labels, PrometheusMajor, Series } from "../../prometheus/promql/series.js";
import { type Exposition, namesIn } from "../../prometheus/scrape/exposition.js";

/** One healthy scrape, as Prometheus would store it. */
export type Scrape = Map<string, { labels: Labels; value: number; isCounter: boolean }>;

export function toScrape(sample: Exposition, target: Labels, major: PrometheusMajor): Scrape {
  const scrape: Scrape = new Map();
  const add = (exposed: Labels, value: number, isCounter: boolean): void => {
    const labels = withClashesRenamed(exposed, target);
    scrape.set(labelKey(labels), { labels, value, isCounter });
  };
  add({ __name__: "up" }, 1, false);
  for (const { type, series } of sample.values()) {
    const bound = type === "histogram" ? "le" : type === "summary" ? "quantile" : undefined;
    for (const { name, labels, value } of series) {
      const stored = bound && labels[bound] ? { [bound]: storedBound(labels[bound], major) } : {};
      const isCounter = type === "counter" || (bound !== undefined && !labels.quantile && !name.endsWith("_created"));
      add(withLabels(labels, { __name__: name, ...stored }), value, isCounter);
    }
  }
  return scrape;
}

/** A family for each name in each job, which is enough to bring the rules that read it into scope. Nothing measures them. */
export function familiesIn(pages: { sample: Exposition; labels: Labels }[]): Family[] {
  const families = pages.flatMap(({ sample, labels }) =>
    ["up", ...namesIn(sample)].map((name) => {
      const target = name === "up" ? labels : dropLabels(labels, ["instance"]);
      return declare({ name, help: "", source: "check", measure: "last", exporter: "server", target });
    }),
  );
  return [...new Map(families.map((family) => [family.name + labelKey(family.target!), family])).values()];
}

/**
 * A gauge has always had its value, and a counter has always grown as it did from `before` to `now`, one interval apart.
 * The live counter will not meet that, which Prometheus takes as a restart.
 */
export function heldBackwards(
  [before, now]: [Scrape, Scrape],
  origin: number,
  interval: number,
  reach: (name: string) => number | undefined,
): Series[] {
  return [...now].flatMap(([key, { labels, value, isCounter }]) => {
    const needed = reach(labels.__name__!);
    if (needed === undefined) return [];
    const count = Math.ceil(needed / interval) + 2;
    const step = isCounter ? Math.max(0, value - (before.get(key)?.value ?? 0)) : 0;
    const times = Float64Array.from({ length: count }, (_, i) => origin - (count - 1 - i) * interval);
    // Far enough above the live counter for that to be a fall, and not a jump.
    const first = step > 0 ? value + step * count : value;
    return { labels, times, values: times.map((_, i) => first + i * step) };
  });
}

/** How many of the healthy run's whole ranges a series that varies anyway, such as a duration, must move to have changed. */
const BEYOND_NOISE = 10;

/** The names of the series that are not as in the healthy run, in the time from `from` to `to`. */
export function changedNames(run: Series[], healthyRun: Series[], from: number, to: number): Set<string> {
  const healthy = new Map(healthyRun.map(({ labels, values }) => [labelKey(labels), values.toSorted()]));
  const differs = ({ labels, times, values }: Series): boolean => {
    const usual = healthy.get(labelKey(labels));
    const during = values.filter((_, i) => times[i]! >= from && times[i]! <= to).sort();
    if (!usual || during.length === 0) return usual !== undefined || during.length > 0;
    const [least, most] = [usual[0]!, usual.at(-1)!];
    if (least === most) return during.some((value) => value !== least);
    return Math.abs(during[during.length >> 1]! - usual[usual.length >> 1]!) > BEYOND_NOISE * (most - least);
  };
  const isExporters = ({ labels }: Series): boolean => !labels.__name__!.startsWith("scrape_");
  return new Set(run.filter((one) => isExporters(one) && differs(one)).map(({ labels }) => labels.__name__!));
}
