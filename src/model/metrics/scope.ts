// Tells a selector about our target from one about other things.

import { labelValue } from "../../prometheus/promql/labels.js";
import { type Matcher, matchesAll } from "../../prometheus/promql/matchers.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { namesIn } from "../../prometheus/scrape/exposition.js";
import { isUnborn, madeExamples, mayMatch, sampledExamples } from "./examples.js";
import { type Family, UP } from "./family.js";
import { type Scraping, storedLabels } from "./metrics.js";
import { canGoOn } from "./sampled.js";
import { type SeriesShape, seriesShapes, shapesByName } from "./shapes.js";

function passes(matchers: readonly Matcher[], labels: Labels, applies: (name: string) => boolean): boolean {
  return matchers.every((matcher) => !applies(matcher.name) || matcher.test(labelValue(labels, matcher.name)));
}

/** The shapes whose name the selector accepts, before relabelling or after. */
export function shapesNamed(scraping: Scraping, matchers: readonly Matcher[]): SeriesShape[] {
  const name = exactName(matchers);
  const isNamed = (labels: Labels | undefined): boolean =>
    !!labels && passes(matchers, labels, (name) => name === "__name__");
  const candidates = name === undefined ? seriesShapes(scraping) : (shapesByName(scraping).get(name) ?? []);
  return candidates.filter(({ scraped, stored }) => isNamed(scraped) || isNamed(stored));
}

function exactName(matchers: readonly Matcher[]): string | undefined {
  return matchers.find(({ name, op }) => name === "__name__" && op === "=")?.value;
}

/** A selector that asks our own metric for a label that it lacks is still about us. Every target has `up`, though. */
function isOfTarget({ family, target, scraped, stored }: SeriesShape, matchers: readonly Matcher[]): boolean {
  const isNamed = matchers.some(({ name }) => name === "__name__");
  const tellsTargetsApart = (name: string): boolean =>
    name !== "__name__" && (family === UP || !isNamed || (name !== "instance" && Object.hasOwn(target, name)));
  return [scraped, stored].some((labels) => labels && passes(matchers, labels, tellsTargetsApart));
}

export function shapesSelected(scraping: Scraping, matchers: readonly Matcher[]): SeriesShape[] {
  return shapesNamed(scraping, matchers).filter((shape) => isOfTarget(shape, matchers));
}

/** "unmodelled" is of our target, but we make no series of it, so a rule's silence proves nothing. */
export function selectorScope(scraping: Scraping, matchers: readonly Matcher[]): "modelled" | "unmodelled" | "foreign" {
  const shapes = shapesSelected(scraping, matchers);
  if (shapes.length === 0 && scraping.metrics.liveJobs?.some((job) => namesOurJob({ job }, matchers)))
    return "unmodelled";
  if (shapes.length === 0) return isKnownAbsent(scraping, matchers) ? "modelled" : "foreign";
  return shapes.some((shape) => needsMoreThanWeMake(scraping, shape, matchers)) ? "unmodelled" : "modelled";
}

/** It asks our own job for a name that the job's scrape doesn't have. */
export function isKnownAbsent({ metrics: { sample, target } }: Scraping, matchers: readonly Matcher[]): boolean {
  const name = exactName(matchers);
  if (!sample || name === undefined || name === "up" || namesIn(sample).has(name)) return false;
  return namesOurJob(target, matchers) && passes(matchers, target, (label) => Object.hasOwn(target, label));
}

/** A matcher that any job would pass, such as `job=~".+"`, names none. */
export function namesOurJob({ job }: Labels, matchers: readonly Matcher[]): boolean {
  return job !== undefined && matchers.some((one) => one.name === "job" && one.test(job) && !one.test("\0"));
}

/** Whether the matchers may select this example once it is stored. */
export function selectsStored(
  scraping: Scraping,
  { family }: SeriesShape,
  matchers: readonly Matcher[],
  scraped: Labels,
): boolean {
  const stored = storedLabels(scraping, family, scraped);
  return stored !== undefined && matchers.every((matcher) => mayMatch(matcher, stored));
}

/** A declaration may pin a label to one of the several values that the real server has. */
function needsMoreThanWeMake(scraping: Scraping, shape: SeriesShape, matchers: readonly Matcher[]): boolean {
  const isSelected = (scraped: Labels): boolean => selectsStored(scraping, shape, matchers, scraped);
  const sampled = sampledExamples(scraping, shape);
  const isDropped = (scraped: Labels): boolean => !storedLabels(scraping, shape.family, scraped);
  if (!shape.isModelled) return ![shape.scraped, ...sampled].every(isDropped);
  if (!scraping.metrics.sample || madeExamples(scraping, shape, matchers).some(isSelected)) return false;
  const hasUnknownLabels = isUnborn(scraping, shape) && Object.keys(shape.family.labels).length === 0;
  return sampled.some(isSelected) || (hasUnknownLabels && shape.stored !== undefined);
}

/** Whether some fault would give a series that the selector reads, such as one with code="401". */
export function canBeMade(scraping: Scraping, matchers: readonly Matcher[]): boolean {
  return shapesSelected(scraping, matchers).some((shape) =>
    madeExamples(scraping, shape, matchers).some((scraped) => {
      const stored = storedLabels(scraping, shape.family, scraped);
      return stored !== undefined && matchesAll(matchers, stored);
    }),
  );
}

/** The modelled families that a selector reads. */
export function selectedFamilies(scraping: Scraping, matchers: readonly Matcher[]): Family[] {
  const modelled = shapesSelected(scraping, matchers).filter(({ isModelled }) => isModelled);
  return [...new Set(modelled.map(({ family }) => family))];
}

/** Of a selector that reads only sampled series which nobody declared: whether a fault may move them. */
export function sampledKind(scraping: Scraping, matchers: readonly Matcher[]): "undeclared" | "unrelated" | undefined {
  const { sample, unrelated = [] } = scraping.metrics;
  const shapes = shapesSelected(scraping, matchers);
  const goesOn = ({ isModelled, family }: SeriesShape): boolean => {
    const sampled = sample?.get(family.name);
    return !isModelled && family !== UP && sampled !== undefined && sampled.series.length > 0 && canGoOn(sampled);
  };
  if (shapes.length === 0 || !shapes.every(goesOn)) return undefined;
  return shapes.every(({ family }) => unrelated.includes(family.name)) ? "unrelated" : "undeclared";
}

/** Whether it reads another server of the config. Then it is no slip that it leaves ours out. */
export function selectsOtherServer({ metrics: { others = [] } }: Scraping, matchers: readonly Matcher[]): boolean {
  return others.some((other) => shapesSelected(other, matchers).length > 0);
}
