import { LIMITS } from "../../base/limits.js";
import { InputError, type Problem } from "../../base/problem.js";
import { items, onlyKeys, refuse, text } from "../files/fields.js";
import type { Yaml } from "../files/yaml.js";
import { PromqlError } from "../promql/error.js";
import { labelKey, withLabels } from "../promql/labels.js";
import type { PrometheusMajor, Series } from "../promql/series.js";
import { readMetric, readRuns, type ValueRun } from "./notation.js";

interface Loading {
  major: PrometheusMajor;
  start: number;
  interval: number;
  /** promtool loads no sample later than its last evaluation of the rules. */
  last: number;
  warn(problem: Problem): void;
}

type Shape = Pick<Series, "times" | "staleAt">;

/** A test's `input_series`. promtool reads them as lines of `SERIES VALUES`, so line breaks matter here too. */
export function readInputSeries(list: Yaml, loading: Loading): Series[] {
  const series = new Map<string, Series>();
  const shapes = new Map<string, Shape>();
  const entries = items(list);
  let samples = 0;
  for (const entry of entries) onlyKeys(entry, ["series", "values"]);
  for (const entry of entries) {
    let offset = 0;
    for (const line of `${text(entry.at("series"))} ${text(entry.at("values"))}`.split("\n")) {
      if (/^\s*(#|$)/.test(line)) {
        const next = 'Remove the blank line, or write ">-" in place of ">" or "|".';
        if (entry !== entries.at(-1))
          loading.warn({
            ...entry.placeOf(),
            message: "this ends in a blank line, so promtool ignores the series after it",
            next,
          });
        return [...series.values()];
      }
      const { labels, runs } = readLine(entry, line, offset, loading);
      const count = runs.reduce((sum, run) => sum + (run.kind === "values" ? run.count : 0), 0);
      samples += count;
      if (samples > LIMITS.testSamples)
        refuse(
          entry,
          `this test has more than the limit of ${LIMITS.testSamples} samples`,
          "Split it, or use a longer interval.",
        );
      // Series of one shape share their times, which the evaluator makes use of.
      const key = runs
        .map((run) => run.kind[0]! + run.count)
        .join("")
        .replace(/(?:v\d+){2,}/g, joinRuns);
      if (!shapes.has(key)) shapes.set(key, shapeOf(runs, count, loading));
      series.set(labelKey(labels), { labels, ...shapes.get(key)!, values: valuesOf(runs, count) });
      offset += line.length + 1;
    }
  }
  return [...series.values()];
}

function joinRuns(runs: string): string {
  return `v${runs.split("v").reduce((sum, count) => sum + Number(count), 0)}`;
}

function readLine(
  entry: Yaml,
  line: string,
  offset: number,
  { major, start, interval, last }: Loading,
): Pick<Series, "labels"> & { runs: ValueRun[] } {
  try {
    const { labels, end } = readMetric(line, major);
    const early = /^\s*[\w:]+(?=\s+\{(?!\{))/.exec(line)?.[0].length;
    if (early)
      throw new PromqlError(
        "a space ends the series before its labels",
        { from: early, to: early + 1 },
        "Remove the space.",
      );
    const kept = withLabels(labels, {});
    if (Object.keys(kept).length === 0)
      throw new PromqlError(
        "a series needs a name or a label",
        { from: 0, to: line.length },
        "Keep each series' values on one line.",
      );
    let room = Math.floor((last - start) / interval) + 1;
    const runs = readRuns(line, end, major).map((run) => {
      const count = Math.min(run.count, room);
      room -= count;
      return { ...run, count };
    });
    return { labels: kept, runs: runs.filter(({ count }) => count > 0) };
  } catch (error) {
    if (!(error instanceof PromqlError)) throw error;
    const valuesStart = text(entry.at("series")).length + 1;
    const [field, shift] = offset + error.from < valuesStart ? ["series", offset] : ["values", offset - valuesStart];
    const place = entry.at(field).placeIn(error.from + shift, error.to + shift);
    throw new InputError({ ...place, message: `invalid series: ${error.message}`, next: error.hint });
  }
}

function shapeOf(runs: ValueRun[], length: number, { start, interval }: Loading): Shape {
  const times = new Float64Array(length);
  const staleAt: number[] = [];
  let [step, filled] = [0, 0];
  for (const { kind, count } of runs) {
    if (kind === "stale") staleAt.push(start + step * interval);
    if (kind === "values") for (let i = 0; i < count; i++) times[filled++] = start + (step + i) * interval;
    step += count;
  }
  return { times, staleAt };
}

/** By repeated addition, which rounds as promtool's does. */
function valuesOf(runs: ValueRun[], length: number): Float64Array {
  const values = new Float64Array(length);
  let filled = 0;
  for (const run of runs) {
    if (run.kind !== "values") continue;
    for (let i = 0, value = run.first; i < run.count; i++, value += run.by) values[filled++] = value;
  }
  return values;
}
