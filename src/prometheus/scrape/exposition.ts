// Reads a scrape, in Prometheus's text format or in OpenMetrics.
import { LIMITS } from "../../base/limits.js";
import { memo } from "../../base/memo.js";
import { InputError, type Place } from "../../base/problem.js";
import type { Source } from "../../base/read.js";
import { didYouMean } from "../../base/suggest.js";
import { labelValue } from "../promql/labels.js";
import { parseComment, parseSeries, refuseDamaged, type SampledSeries } from "./exposition-line.js";

export interface SampledFamily {
  /** As a rule would write it: a counter's name keeps its `_total`, and a histogram's has no suffix. */
  name: string;
  type: "counter" | "gauge" | "histogram" | "summary" | "unknown";
  help: string;
  place: Place;
  /** None, if the exporter has declared the family and not yet used it. */
  series: SampledSeries[];
}

export type Exposition = ReadonlyMap<string, SampledFamily>;

const TYPES = new Map<string, SampledFamily["type"]>([
  ["counter", "counter"],
  ["gauge", "gauge"],
  ["histogram", "histogram"],
  ["summary", "summary"],
  ["untyped", "unknown"],
  ["unknown", "unknown"],
  ["info", "gauge"],
  ["stateset", "gauge"],
  ["gaugehistogram", "unknown"],
]);

const NEXT = "Save the server's metrics page as it is: curl http://HOST:PORT/metrics > metrics.txt";

export function parseExposition({ file, text }: Source): Exposition {
  const typed = text.split("\n");
  const lines = typed.map((line) => line.trim());
  const isOpenMetrics = lines.findLast((line) => line !== "") === "# EOF";
  const declared = new Map<string, SampledFamily>();
  const familyNamed = (name: string, line: number): SampledFamily => {
    if (!declared.has(name)) declared.set(name, { name, type: "unknown", help: "", place: { file, line }, series: [] });
    return declared.get(name)!;
  };
  let count = 0;
  for (const [index, content] of lines.entries()) {
    const line = index + 1;
    try {
      refuseDamaged(typed[index]!);
      if (content.startsWith("#")) {
        const comment = parseComment(content);
        if (comment?.keyword === "HELP") familyNamed(comment.name, line).help = comment.text;
        if (comment?.keyword === "TYPE") familyNamed(comment.name, line).type = typeNamed(comment.text);
      } else if (content !== "") {
        if (++count > LIMITS.series) throw new SyntaxError(`it has more than the limit of ${LIMITS.series} series`);
        const series = parseSeries(content);
        const family = familyNamed(ownerOf(series, declared), line);
        if (family.name !== series.name && isBucket(series) && family.type === "unknown") family.type = "histogram";
        family.series.push(series);
      }
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      throw new InputError({ file, line, message: `this can't be read as a scrape: ${error.message}`, next: NEXT });
    }
  }
  if (declared.size === 0) throw new InputError({ file, line: 1, message: "this scrape has no metrics", next: NEXT });
  return new Map(
    [...declared.values()].map((family) => asQueried(family, isOpenMetrics)).map((one) => [one.name, one]),
  );
}

function typeNamed(text: string): SampledFamily["type"] {
  const type = TYPES.get(text);
  if (!type)
    throw new SyntaxError(
      `"${text.slice(0, 40)}" is not a metric type. ${didYouMean(text.slice(0, 40), TYPES.keys())}`,
    );
  return type;
}

function isBucket({ name, labels }: SampledSeries): boolean {
  return name.endsWith("_bucket") && Object.hasOwn(labels, "le");
}

const SUFFIXES: Record<SampledFamily["type"], string[]> = {
  counter: ["total"],
  gauge: ["info"],
  histogram: ["bucket", "sum", "count"],
  summary: ["sum", "count"],
  unknown: [],
};

function ownerOf(series: SampledSeries, declared: Exposition): string {
  const [, stem = "", suffix = ""] = /^(.+)_([a-z]+)$/s.exec(series.name) ?? [];
  // A federation page calls every part of a histogram untyped.
  if (declared.has(series.name) && declared.get(series.name)!.type !== "unknown") return series.name;
  const isPart = isBucket(series) || SUFFIXES[declared.get(stem)?.type ?? "unknown"].includes(suffix);
  const isOwnGauge = suffix === "info" && declared.get(stem)?.series.some(({ name }) => name === stem);
  return isPart && !isOwnGauge ? stem : series.name;
}

/** OpenMetrics declares `requests`, and exposes `requests_total`. */
function asQueried(family: SampledFamily, isOpenMetrics: boolean): SampledFamily {
  if (family.type === "histogram" || family.type === "summary") return family;
  const addsTotal = isOpenMetrics && family.type === "counter" && !family.name.endsWith("_total");
  return { ...family, name: family.series[0]?.name ?? (addsTotal ? `${family.name}_total` : family.name) };
}

/** Each label of a family, but for a bucket's or a quantile's own, with the values seen. "" stands for its absence. */
export function sampledLabelValues({ type, series }: SampledFamily): Map<string, string[]> {
  const own = type === "histogram" ? "le" : type === "summary" ? "quantile" : "";
  const names = new Set(series.flatMap(({ labels }) => Object.keys(labels)).filter((name) => name !== own));
  return new Map([...names].map((name) => [name, [...new Set(series.map(({ labels }) => labelValue(labels, name)))]]));
}

/** A histogram's finite bounds in order, as the exporter spells them. */
export const sampledBuckets = memo(({ series }: SampledFamily): string[] => {
  const bounds = new Set(series.filter(isBucket).map(({ labels }) => labels.le!));
  return [...bounds].filter((bound) => Number.isFinite(Number(bound))).sort((a, b) => Number(a) - Number(b));
}, new WeakMap());

/** The name of every family and every series. */
export const namesIn = memo(
  (sample: Exposition): Set<string> =>
    new Set([...sample.values()].flatMap(({ name, series }) => [name, ...series.map((one) => one.name)])),
  new WeakMap(),
);
