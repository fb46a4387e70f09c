import { groupBy, memo } from "../../base/memo.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { type ExporterKind, type Family, familyParts, labelChoices, seriesNames, UP } from "./family.js";
import { type Scraping, scrapedLabels, storedLabels, targetLabels } from "./metrics.js";
import { isSampledCounter, undeclaredFamily } from "./sampled.js";

/** A name that the target has or could have, with one of its series as an example. */
export interface SeriesShape {
  family: Family;
  name: string;
  isModelled: boolean;
  target: Labels;
  scraped: Labels;
  /** Undefined if relabelling drops the example. */
  stored: Labels | undefined;
}

/** What Prometheus writes of each scrape, besides `up`. */
const SCRAPE_SERIES = ["duration_seconds", "samples_scraped", "samples_post_metric_relabeling", "series_added"];

export const seriesShapes = memo(listShapes, new WeakMap());

/** Under each name that they have, before relabelling or after. */
export const shapesByName = memo((scraping: Scraping): Map<string | undefined, SeriesShape[]> => {
  const renamed = seriesShapes(scraping).filter(({ name, stored }) => stored && stored.__name__ !== name);
  const byName = groupBy<SeriesShape, string | undefined>(seriesShapes(scraping), ({ name }) => name);
  for (const shape of renamed)
    byName.set(shape.stored!.__name__, [...(byName.get(shape.stored!.__name__) ?? []), shape]);
  return byName;
}, new WeakMap());

export function isCounter({ family, name, isModelled, scraped }: SeriesShape, { metrics }: Scraping): boolean {
  if (isModelled) return family.type !== "gauge";
  const sampled = metrics.sample?.get(family.name);
  return sampled !== undefined && isSampledCounter(sampled, name, scraped);
}

function listShapes(scraping: Scraping): SeriesShape[] {
  const { metrics } = scraping;
  const shape = (
    family: Family,
    exporter: ExporterKind,
    name: string,
    labels: Labels,
    isModelled: boolean,
  ): SeriesShape => {
    const target = targetLabels(metrics, family, { exporter, instance: "unnamed", index: 0 });
    const scraped = scrapedLabels(scraping, { name }, labels, target);
    return { family, name, isModelled, target, scraped, stored: storedLabels(scraping, family, scraped) };
  };
  const exporters = new Set<ExporterKind>(["server", ...metrics.families.map(({ exporter }) => exporter)]);
  const modelled = metrics.families.flatMap((family) => {
    const labels = Object.fromEntries(
      Object.entries(family.labels).map(([name, rule]) => [name, labelChoices(rule)[0]!]),
    );
    return seriesNames(family).map((name) => shape(family, family.exporter, name, labels, true));
  });
  const made = new Set(modelled.map(({ name }) => name));
  const unmodelled = [...metrics.unmodelled, ...(metrics.unrelated ?? [])].flatMap((name) => {
    const { type, series } = metrics.sample!.get(name)!;
    const family = undeclaredFamily(name);
    const parts = familyParts({ name, type: type === "unknown" ? "gauge" : type }).map((part) => part.name);
    return [...new Set([name, ...parts])]
      .filter((part) => !(part === name && type === "histogram") && !made.has(part))
      .map((part) => shape(family, "server", part, series[0]?.labels ?? {}, false));
  });
  return [
    ...[...exporters].map((exporter) => shape(UP, exporter, "up", {}, true)),
    ...SCRAPE_SERIES.map((name) => shape(UP, "server", `scrape_${name}`, {}, false)),
    ...modelled,
    ...unmodelled,
  ];
}
