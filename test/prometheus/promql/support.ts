import { execFile } from "node:child_process";
import { join } from "node:path";
import { PromqlError } from "../../../src/prometheus/promql/error.js";
import { evaluate } from "../../../src/prometheus/promql/evaluate.js";
import { parseFloat64 } from "../../../src/prometheus/promql/floats.js";
import { formatLabels } from "../../../src/prometheus/promql/labels.js";
import { parse } from "../../../src/prometheus/promql/parse.js";
import { Store } from "../../../src/prometheus/promql/store.js";
import { folderWith } from "../../support/cli.js";
import { tool } from "../../support/needs.js";

export const MINUTE = 60_000;

export function labelsOf(text) {
  if (/^\{\s*\}$/.test(text)) return {};
  const { matchers } = parse(text, 3);
  return Object.fromEntries(matchers.filter(({ value }) => value !== "").map(({ name, value }) => [name, value]));
}

/** Prometheus's notation for test values, such as `0+5x3 _ stale`. A gap is undefined. */
export function expand(notation) {
  return (notation.match(/\S+/g) ?? []).flatMap((word) => {
    if (word === "stale") return [word];
    if (word.startsWith("_")) return Array(Number(word.slice(2) || 1)).fill(undefined);
    const [, first, by = "0", times = "0"] = /^([+-]?(?:inf|nan|[\d.]+(?:e[+-]?\d+)?))(?:([+-].+)?x(\d+))?$/i.exec(
      word,
    );
    const values = [parseFloat64(first)];
    while (values.length <= Number(times)) values.push(values.at(-1) + parseFloat64(by));
    return values;
  });
}

export function seriesOf(name, notation, interval = MINUTE) {
  const points = expand(notation).map((value, i) => ({ value, time: i * interval }));
  const samples = points.filter(({ value }) => typeof value === "number");
  return {
    labels: labelsOf(name),
    times: Float64Array.from(samples, ({ time }) => time),
    values: Float64Array.from(samples, ({ value }) => value),
    staleAt: points.filter(({ value }) => value === "stale").map(({ time }) => time),
  };
}

/** A store of `{ 'name{label="value"}': "0+1x10" }`. */
export function storeOf(input, interval = MINUTE) {
  return new Store(Object.entries(input).map(([name, notation]) => seriesOf(name, notation, interval)));
}

/** Each step's result: values by printed labels, in order, or "error". */
export function ourAnswers(text, store, grid, major = 3, options = {}) {
  try {
    const { columns, errors } = evaluate(parse(text, major), store, grid, { major, subqueryStep: MINUTE, ...options });
    return Array.from({ length: grid.count }, (_, i) => {
      const shown = columns.filter(({ present }) => present[i]);
      return errors.has(i) ? "error" : Object.fromEntries(shown.map((c) => [formatLabels(c.labels), c.values[i]]));
    });
  } catch (error) {
    if (error instanceof PromqlError) return Array(grid.count).fill("error");
    throw error;
  }
}

/**
 * The real program's results for groups of `{ input, interval, queries: [{ text, at }] }`, in the same form.
 * Each query is made to expect a series that doesn't exist, so that promtool prints what it got.
 */
export async function promtoolAnswers(groups, major) {
  let id = 0;
  const tests = groups.map(({ input, interval, queries }) => ({
    interval: `${interval}ms`,
    input_series: Object.entries(input).map(([series, values]) => ({ series, values })),
    promql_expr_test: [
      ...queries,
      { text: "1", at: interval * Math.max(0, ...Object.values(input).map((v) => expand(v).length)) },
    ].map(({ text, at }, i) => ({
      expr: i < queries.length ? `${text} #query${id++}#` : text,
      eval_time: `${at}ms`,
      exp_samples: [{ labels: "nothing", value: 0 }],
    })),
  }));
  const file = join(folderWith({ "test.yml": JSON.stringify({ evaluation_interval: "1m", tests }) }), "test.yml");
  const output = await new Promise((resolve) =>
    execFile(tool("promtool", major), ["test", "rules", file], { maxBuffer: 2 ** 28 }, (_, out, err) =>
      resolve(out + err),
    ),
  );
  const answers = [];
  for (const [, n, got] of output.matchAll(/#query(\d+)#", time: \w+,(?: err: |\s+exp: .*\s+got: (.*))/g)) {
    const samples = [...(got ?? "").matchAll(/(\{(?:[^"}]|"(?:[^"\\]|\\.)*")*\}) ([^,\s]+)/g)];
    answers[n] =
      got === undefined ? "error" : Object.fromEntries(samples.map(([, labels, v]) => [labels, parseFloat64(v)]));
  }
  if (Object.keys(answers).length !== id)
    throw new Error(`promtool left queries unanswered:\n${output.slice(0, 2000)}`);
  return answers;
}

function isClose(a, b, tolerance) {
  return a === b || Object.is(a, b) || Math.abs(a - b) <= tolerance * Math.min(Math.abs(a), Math.abs(b));
}

export function agree(ours, theirs, tolerance = 0) {
  if (ours === "error" || theirs === "error") return ours === theirs;
  const keys = Object.keys(theirs);
  return (
    Object.keys(ours).length === keys.length &&
    keys.every((key) => key in ours && isClose(ours[key], theirs[key], tolerance))
  );
}
