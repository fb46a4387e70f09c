// Tells a selector about our target from one about other things.
import { labelValue } from "../promql/labels.js";
import type { Matcher } from "../promql/matchers.js";
import type { Labels } from "../promql/series.js";
import { choicesOf, declare, type Exporter, type Family, partsOf, UP } from "./family.js";
import { type Scraping, scrapedLabels, storedLabels, targetLabels } from "./metrics.js";

/** A name that the target has or could have, with one of its series as an example. */
export interface Shape {
  family: Family;
  isModelled: boolean;
  target: Labels;
  scraped: Labels;
  /** Undefined if relabelling drops the example. */
  stored: Labels | undefined;
}

/** What Prometheus writes of each scrape, besides `up`. */
const SCRAPE_SERIES = ["duration_seconds", "samples_scraped", "samples_post_metric_relabeling", "series_added"];

const known = new WeakMap<Scraping["metrics"], Shape[]>();

export function shapesOf(scraping: Scraping): Shape[] {
  const { metrics } = scraping;
  if (known.has(metrics)) return known.get(metrics)!;
  const shape = (family: Family, exporter: Exporter, name: string, labels: Labels, isModelled: boolean): Shape => {
    const target = targetLabels(metrics, family, { exporter, instance: "unnamed", index: 0 });
    const scraped = scrapedLabels(scraping, { name }, labels, target);
    return { family, isModelled, target, scraped, stored: storedLabels(scraping, family, scraped) };
  };
  const exporters = new Set<Exporter>(["server", ...metrics.families.map(({ exporter }) => exporter)]);
  const modelled = metrics.families.flatMap((family) => {
    const labels = Object.fromEntries(Object.entries(family.labels).map(([name, rule]) => [name, choicesOf(rule)[0]!]));
    const names = new Set(partsOf(family).map(({ name }) => name));
    return [...names].map((name) => shape(family, family.exporter, name, labels, true));
  });
  const unmodelled = metrics.unmodelled.flatMap((name) => {
    const { type, series } = metrics.sample!.get(name)!;
    const family = declare({ name, help: "", source: "target", measure: "last" });
    const parts = partsOf({ name, type: type === "unknown" ? "gauge" : type }).map((part) => part.name);
    return [...new Set([name, ...parts])]
      .filter(
        (part) =>
          !(part === name && type === "histogram") && !modelled.some(({ scraped }) => scraped.__name__ === part),
      )
      .map((part) => shape(family, "server", part, series[0]?.labels ?? {}, false));
  });
  known.set(metrics, [
    ...[...exporters].map((exporter) => shape(UP, exporter, "up", {}, true)),
    ...SCRAPE_SERIES.map((name) => shape(UP, "server", `scrape_${name}`, {}, false)),
    ...modelled,
    ...unmodelled,
  ]);
  return known.get(metrics)!;
}

function passes(matchers: readonly Matcher[], labels: Labels, applies: (name: string) => boolean): boolean {
  return matchers.every((matcher) => !applies(matcher.name) || matcher.test(labelValue(labels, matcher.name)));
}

/** The shapes whose name the selector accepts, before relabelling or after. */
export function shapesNamed(scraping: Scraping, matchers: readonly Matcher[]): Shape[] {
  const isNamed = (labels: Labels | undefined): boolean =>
    !!labels && passes(matchers, labels, (name) => name === "__name__");
  return shapesOf(scraping).filter(({ scraped, stored }) => isNamed(scraped) || isNamed(stored));
}

/** A selector that asks our own metric for a label that it lacks is still about us. Every target has `up`, though. */
export function isOfTarget({ family, target, scraped, stored }: Shape, matchers: readonly Matcher[]): boolean {
  const isNamed = matchers.some(({ name }) => name === "__name__");
  const tellsTargetsApart = (name: string): boolean =>
    name !== "__name__" && (family === UP || !isNamed || (name !== "instance" && Object.hasOwn(target, name)));
  return [scraped, stored].some((labels) => labels && passes(matchers, labels, tellsTargetsApart));
}

function shapesSelected(scraping: Scraping, matchers: readonly Matcher[]): Shape[] {
  return shapesNamed(scraping, matchers).filter((shape) => isOfTarget(shape, matchers));
}

/** "unmodelled" is of our target, but we make no series of it, so a rule's silence proves nothing. */
export function scopeOf(scraping: Scraping, matchers: readonly Matcher[]): "modelled" | "unmodelled" | "foreign" {
  const shapes = shapesSelected(scraping, matchers);
  if (shapes.length === 0) return "foreign";
  return shapes.every(({ isModelled }) => isModelled) ? "modelled" : "unmodelled";
}

/** The modelled families that a selector reads. */
export function familiesOf(scraping: Scraping, matchers: readonly Matcher[]): Family[] {
  const modelled = shapesSelected(scraping, matchers).filter(({ isModelled }) => isModelled);
  return [...new Set(modelled.map(({ family }) => family))];
}
