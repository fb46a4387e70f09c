import { readdirSync, readFileSync } from "node:fs";
import { loadAll } from "js-yaml";
import { describe, expect, test } from "vitest";
import { selectRange } from "../../../src/prometheus/promql/engine/select.js";
import { evalContext } from "../../../src/prometheus/promql/evaluate.js";
import { formatLabels } from "../../../src/prometheus/promql/labels.js";
import { matchesAll } from "../../../src/prometheus/promql/matchers.js";
import { parse } from "../../../src/prometheus/promql/parse.js";
import { findSelectors } from "../../../src/prometheus/promql/reads.js";
import { Store } from "../../../src/prometheus/promql/store.js";
import { corpus, has } from "../../support/needs.js";
import { readScript } from "./promqltest.js";
import { agree, labelsOf, MINUTE, ourAnswers, promtoolAnswers, seriesOf } from "./support.js";

/** The scripts' own tolerance. */
const TOLERANCE = 1e-6;

/** The scripts are from Prometheus 3.14. On these cases 3.5 answers otherwise, and we answer as 3.5 does. */
const CHANGED_SINCE = [
  // 3.5 looks at k only once it has a sample.
  "topk(NaN, non_existent)",
  // 3.5 filters before it looks for several matches.
  "many_side > on(job) one_side",
  "many_side >= on(job) one_side",
  // 3.5 takes the lowest bucket to start at -Inf, so a bound inside it gives NaN.
  "histogram_fraction(0, 1.5, positive_buckets_lower_falls_in_the_first_bucket_bucket)",
  "histogram_fraction(-4, -2, negative_buckets_lower_falls_in_the_first_bucket_bucket)",
  "histogram_fraction(0, 1, single_bucket_bucket)",
  "histogram_fraction(0.5, 2, upper_exactly_on_bucket_boundary_bucket)",
  "histogram_fraction(0.1, 0.75, fractional_bucket_bounds_bucket)",
  "histogram_fraction(-10, -5, range_entirely_below_all_buckets_bucket)",
];

const isNative = ({ values }) => values.includes("{{");

function nativeLabels(loaded) {
  const converted = loaded
    .filter(({ alsoNative }) => alsoNative)
    .map(({ name }) => labelsOf(name))
    .filter(({ le }) => le !== undefined)
    .map(({ le, ...labels }) => ({ ...labels, __name__: labels.__name__.replace(/_bucket$/, "") }));
  return [...converted, ...loaded.filter(isNative).map(({ name }) => labelsOf(name))];
}

function kindOf({ text, loaded, expectsHistograms }) {
  let selectors = [];
  try {
    selectors = findSelectors(parse(text, 3));
  } catch (error) {
    if (/experimental/.test(error.message)) return "experimental";
  }
  const natives = nativeLabels(loaded);
  const readsNative = selectors.some(({ selector }) => natives.some((labels) => matchesAll(selector.matchers, labels)));
  return readsNative || expectsHistograms ? "native" : "float";
}

function storeFor({ loaded }) {
  // A later load replaces a series' sample at the same time.
  const floats = loaded.filter((series) => !isNative(series)).reverse();
  return new Store(floats.map(({ name, values, interval }) => seriesOf(name, values, interval)));
}

function samplesOfRange(each) {
  const { start, step, count } = each.sampleGrid;
  const steps = Array.from({ length: count }, () => ({}));
  const context = evalContext(storeFor(each), each.grid, { major: 3, subqueryStep: MINUTE });
  for (const { series, windows } of selectRange(parse(each.text, 3), context)) {
    for (let k = windows.lo[0]; k < windows.hi[0]; k++) {
      steps[(series.times[k] - start) / step][formatLabels(series.labels)] = series.values[k];
    }
  }
  return steps;
}

/** In a range query, `start()` and `end()` are those of the whole range. */
function asInstantQuery({ text, grid: { start, step, count } }) {
  if (count === 1) return text;
  return text
    .replaceAll("@ start()", `@ ${start / 1000}`)
    .replaceAll("@ end()", `@ ${(start + (count - 1) * step) / 1000}`);
}

function passes(each) {
  if (each.string !== undefined) return parse(each.text, 3).value === each.string.slice(1, -1);
  const answers = each.sampleGrid ? samplesOfRange(each) : ourAnswers(asInstantQuery(each), storeFor(each), each.grid);
  if (each.fails) return answers.includes("error");
  if (each.ordered && Object.keys(answers[0]).join() !== Object.keys(each.expected[0]).join()) return false;
  return answers.every((answer, i) => agree(answer, each.expected[i], TOLERANCE));
}

describe.skipIf(!has.corpus)("Prometheus's own test scripts", () => {
  const files = has.corpus ? readdirSync(corpus("promqltest")).filter((name) => name.endsWith(".test")) : [];
  const cases = files.flatMap((file) =>
    readScript(corpus("promqltest", file)).map((each) => ({ ...each, id: `${file}:${each.line}`, kind: kindOf(each) })),
  );
  const ofKind = (kind) => cases.filter((each) => each.kind === kind);
  const changed = ofKind("float").filter(({ text }) => CHANGED_SINCE.includes(text));

  test("only cases of native histograms and of experimental features are set aside", () => {
    expect(["float", "native", "experimental"].map((kind) => ofKind(kind).length)).toEqual([815, 294, 105]);
  });

  test("every float case passes, but for those that changed after 3.5", () => {
    const failed = ofKind("float").filter((each) => !passes(each));
    expect(failed.map(({ id }) => id)).toEqual(changed.map(({ id }) => id));
  });

  test.skipIf(!has.tools)(
    "promtool 3.5 agrees with us on the changed cases, and refuses the experimental ones",
    async () => {
      const groups = changed.map(({ text, grid, loaded }) => ({
        input: Object.fromEntries(
          loaded.filter((series) => !isNative(series)).map(({ name, values }) => [name, values]),
        ),
        interval: loaded.at(-1).interval,
        queries: [{ text, at: grid.start }],
      }));
      const refused = {
        input: {},
        interval: MINUTE,
        queries: ofKind("experimental").map(({ text }) => ({ text, at: 0 })),
      };
      expect(await promtoolAnswers([...groups, refused], 3)).toEqual([
        ...changed.map((each) => ourAnswers(each.text, storeFor(each), each.grid)[0]),
        ...refused.queries.map(() => "error"),
      ]);
    },
  );
});

function expressionsIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return "expr" in value ? [String(value.expr)] : Object.values(value).flatMap(expressionsIn);
}

test.skipIf(!has.corpus)("every expression of the public rule files parses, in both versions", () => {
  const files = readdirSync(corpus("rules"), { recursive: true }).filter((name) => /\.ya?ml$/.test(name));
  const texts = files.flatMap((name) => expressionsIn(loadAll(readFileSync(corpus("rules", name), "utf8"))));
  expect(texts.length).toBeGreaterThan(900);
  for (const text of texts) for (const major of [2, 3]) expect(() => parse(text, major), text).not.toThrow();
});
