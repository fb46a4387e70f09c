// What a selector that reads nothing of ours nearly says.
import { distance } from "fastest-levenshtein";
import { groupBy, memo } from "../../base/memo.js";
import { isNear, isTypo, metricStem } from "../../base/typo.js";
import { seriesNames, UP } from "../../model/metrics/family.js";
import { type Metrics, targetLabels } from "../../model/metrics/metrics.js";
import type { Selector } from "../../prometheus/promql/ast.js";
import type { RuleSet } from "../../prometheus/rules/rule-set.js";
import { namesIn } from "../../prometheus/scrape/exposition.js";
import { isPlatformMetric } from "./platform.js";

export interface Typo {
  matcher: Selector["matchers"][number];
  /** The label and value that the matcher nearly asks for. For a metric's name, the label is `__name__`. */
  meant: { name: string; value: string };
  /** False for a pattern, such as "shop.+", and for a name that differs in a number: those may be meant for others. */
  isCertain: boolean;
}

/** Finds the names that differ from a given one by a letter or two, the nearest first, and then by a suffix. */
function nameFinder(names: Iterable<string>): (name: string) => string[] {
  const all = new Set(names);
  const [byStem, byLength] = [groupBy(all, metricStem), groupBy(all, ({ length }) => length)];
  return (name) => {
    const near = [0, -1, 1, -2, 2]
      .flatMap((longer) => byLength.get(name.length + longer) ?? [])
      .filter((one) => isNear(name, one));
    return [...near.sort((a, b) => distance(name, a) - distance(name, b)), ...(byStem.get(metricStem(name)) ?? [])];
  };
}

const recordedNames = memo(
  ({ rules }: RuleSet) => nameFinder(rules.filter(({ kind }) => kind === "record").map(({ name }) => name)),
  new WeakMap(),
);

const spellings = memo((metrics: Metrics) => {
  const families = [UP, ...metrics.families];
  const sampled = metrics.sample ? [...namesIn(metrics.sample)].filter((name) => !isPlatformMetric(name)) : [];
  const labels = families.flatMap((family) =>
    Object.entries(targetLabels(metrics, family, { exporter: family.exporter, instance: "", index: 0 })),
  );
  return {
    scraped: new Set([...(metrics.sample?.values() ?? [])].flatMap(({ series }) => series.map(({ name }) => name))),
    namesNear: nameFinder([...families.flatMap(seriesNames), ...sampled]),
    labels: [...new Map(labels.map(([name, value]) => [`${name}=${value}`, { name, value }])).values()],
  };
}, new WeakMap());

/** Each way in which one matcher may be a typo for a metric or a target label of ours, the nearest first. */
export function possibleTypos({ matchers }: Selector, metrics: Metrics): Typo[] {
  const { scraped, namesNear, labels } = spellings(metrics);
  return matchers.flatMap((matcher) => {
    const { name, op, value } = matcher;
    if (op.startsWith("!")) return [];
    if (name === "__name__") {
      // A name with series in the sample is another metric, however like ours.
      const near = scraped.has(value) ? [] : namesNear(value);
      return near.map((ours) => ({
        matcher,
        meant: { name, value: ours },
        isCertain: op === "=" && isTypo(value, ours),
      }));
    }
    // job="shop" is meant for shop-mcp, if prometheus.yml has no other job that it could mean.
    const isShortFor = (job: string): boolean =>
      name === "job" &&
      op === "=" &&
      value !== "" &&
      value !== job &&
      job.includes(value) &&
      metrics.isUnscraped?.(matchers) === true;
    return labels
      .filter((ours) =>
        ours.name === name
          ? isTypo(value, ours.value) || isShortFor(ours.value)
          : ours.value === value && isTypo(name, ours.name),
      )
      .sort((a, b) => distance(value, a.value) - distance(value, b.value))
      .map((meant) => ({ matcher, meant, isCertain: op === "=" }));
  });
}

export function nearestRecorded(name: string, ruleSet: RuleSet): string | undefined {
  return recordedNames(ruleSet)(name)[0];
}
