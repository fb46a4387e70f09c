// Stand-ins for all the series that a name could have, enough to tell whether a selector can ever match one.
import { labelValue } from "../../prometheus/promql/labels.js";
import type { Matcher } from "../../prometheus/promql/matchers.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { familyParts, type LabelRule, labelChoices } from "./family.js";
import { ANSWERED, CLOSED, type Field, fieldNamedBy } from "./fields.js";
import { familyRelabelling, type Scraping, scrapedLabels } from "./metrics.js";
import type { SeriesShape } from "./shapes.js";

/** Stands for a value that can't be known beforehand, such as a tool's name. */
export const ANY_VALUE = "\u{10ffff}";

const ENUMERATED: Partial<Record<Field, readonly string[]>> = {
  ...CLOSED,
  http_status: Array.from({ length: 500 }, (_, i) => String(100 + i)),
  http_class: ANSWERED,
};

const MOST_EXAMPLES = 20_000;

function possibleValues(rule: LabelRule): string[] {
  const values = labelChoices(rule).flatMap((choice) => {
    const field = fieldNamedBy(choice);
    return field ? (ENUMERATED[field] ?? [ANY_VALUE]) : [choice];
  });
  return [...new Set(values)];
}

export function mayMatch(matcher: Matcher, labels: Labels): boolean {
  const value = labelValue(labels, matcher.name);
  return value.includes(ANY_VALUE) || matcher.test(value);
}

/** What we could make of a shape, before relabelling. Only labels that a matcher or a relabelling reads vary. */
export function madeExamples(scraping: Scraping, shape: SeriesShape, matchers: readonly Matcher[]): Labels[] {
  const { family, name, target } = shape;
  if (!shape.isModelled) return [];
  const read = [
    ...matchers.flatMap((matcher) => [matcher.name, matcher.name.replace(/^exported_/, "")]),
    ...familyRelabelling(scraping.metrics, family).flatMap(({ sourceLabels }) => sourceLabels),
  ];
  const parts = familyParts(family).filter((part) => part.name === name);
  let labelSets: Labels[] = [{}];
  for (const [label, rule] of Object.entries(family.labels)) {
    const values = possibleValues(rule).sort((a, b) => Number(a === "") - Number(b === ""));
    const isAffordable = labelSets.length * values.length * parts.length <= MOST_EXAMPLES;
    const choices = read.includes(label) ? (isAffordable ? values : [ANY_VALUE]) : values.slice(0, 1);
    labelSets = labelSets.flatMap((labels) => choices.map((value) => ({ ...labels, [label]: value })));
  }
  return (read.includes("le") ? parts : parts.slice(0, 1)).flatMap((part) =>
    labelSets.map((labels) => scrapedLabels(scraping, part, labels, { ...target, instance: ANY_VALUE })),
  );
}

const sampled = new WeakMap<SeriesShape, Labels[]>();

/** What the sample has of a shape, before relabelling. */
export function sampledExamples(scraping: Scraping, shape: SeriesShape): Labels[] {
  const { family, name, target } = shape;
  if (!sampled.has(shape)) {
    const series = scraping.metrics.sample?.get(family.name)?.series.filter((one) => one.name === name) ?? [];
    const anyInstance = { ...target, instance: ANY_VALUE };
    sampled.set(
      shape,
      series.map(({ labels }) => scrapedLabels(scraping, { name, le: labels.le }, labels, anyInstance)),
    );
  }
  return sampled.get(shape)!;
}

/** The exporter has declared the family and never used it, so its labels are unknown. */
export function isUnborn({ metrics }: Scraping, { family }: SeriesShape): boolean {
  return metrics.sample?.get(family.name)?.series.length === 0;
}
