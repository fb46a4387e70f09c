// What we don't model still exists: a sampled gauge holds its value, and a sampled counter its pace.

import { HOUR, SECOND } from "../../base/duration.js";
import { labelKey } from "../../prometheus/promql/labels.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { SampledFamily } from "../../prometheus/scrape/exposition.js";
import type { ScrapeColumn } from "./column.js";
import { columnValues, isRunning } from "./column.js";
import type { Family } from "./family.js";
import { declare, seriesNames } from "./family.js";
import type { Scraping } from "./metrics.js";
import { scrapedLabels, storedLabels, targetLabels } from "./metrics.js";
import type { ScrapedTarget } from "./scrapes.js";
import { LONG_AGO, type Scrapes, UPTIME } from "./scrapes.js";

/** One that holds a recent moment would look ever older if it stood still, so its series can't be made. */
export function canGoOn({ name }: SampledFamily): boolean {
  return !/_timestamp(_seconds)?$|_last_\w*time(_seconds)?$/.test(name);
}

/** Of one of the family's series. */
export function isSampledCounter({ type }: SampledFamily, name: string, labels: Labels): boolean {
  return type === "unknown" ? /_(total|count|sum)$/.test(name) : type !== "gauge" && !("quantile" in labels);
}

/** Stands for a sampled family where a declared one is asked for. */
export function undeclaredFamily(name: string): Family {
  return declare({ name, help: "", source: "target", measure: "last" });
}

/** The undeclared series that `past` asks for, at each replica. */
export function sampledColumns(
  scraping: Scraping,
  replicas: ScrapedTarget[],
  scrapes: Scrapes,
  {
    epoch,
    past,
    uptime = UPTIME,
  }: { epoch: number; past(name: string): number | undefined; uptime?: number | undefined },
): ScrapeColumn[] {
  const { metrics } = scraping;
  const { sample, unmodelled, unrelated = [], sampleAge = HOUR } = metrics;
  if (!sample) return [];
  const made = new Set(metrics.families.flatMap(seriesNames));
  const mayRename = metrics.relabelling.length > 0;
  const columns = new Map<string, ScrapeColumn>();
  for (const sampled of [...unmodelled, ...unrelated].map((name) => sample.get(name)!).filter(canGoOn)) {
    const family = undeclaredFamily(sampled.name);
    for (const { name, labels: own, value } of sampled.series) {
      if (made.has(name) || (!mayRename && past(name) === undefined)) continue;
      const isCounter = isSampledCounter(sampled, name, own);
      for (const replica of replicas) {
        const scraped = scrapedLabels(scraping, { name, le: own.le }, own, targetLabels(metrics, family, replica));
        const labels = storedLabels(scraping, family, scraped);
        const reach = labels && past(labels.__name__!);
        if (reach === undefined) continue;
        const before = Math.ceil(reach / scrapes.interval) + 1;
        const values = columnValues(scrapes, before, (slot, at) => {
          const since = replica.since[slot]!;
          if (!isRunning(since)) return Number.NaN;
          if (name === "process_start_time_seconds") return (epoch + (since === LONG_AGO ? -UPTIME : since)) / SECOND;
          return isCounter ? (value / sampleAge) * (at - (since === LONG_AGO ? -uptime : since)) : value;
        });
        columns.set(labelKey(labels!), { labels: labels!, values, before, isServers: true });
      }
    }
  }
  return [...columns.values()];
}
