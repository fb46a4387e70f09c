import fc from "fast-check";
import { expect, test } from "vitest";
import { formatSeries } from "../../../src/prometheus/promql/labels.js";
import { evaluateRules } from "../../../src/prometheus/rules/evaluate.js";
import { pastNeeded } from "../../../src/prometheus/rules/plan.js";
import { inputSeries, ruleGroups } from "./generate.js";
import { MINUTE, ruleSetOf, seriesOf } from "./support.js";

const OPTIONS = { start: 25 * MINUTE, end: 60 * MINUTE, interval: MINUTE };
const settings = fc.constantFrom({}, {}, { interval: "2m" }, { interval: "30s" }, { limit: 2 }, { query_offset: "1m" });

/** They give each generated recording rule a long past. */
const READERS = {
  name: "readers",
  rules: [0, 2, 4, 6].map((i) => ({ alert: `Long${i}`, expr: `count_over_time(r${i}[5h]) % 5 < 3` })),
};

function since(series, first) {
  const isKept = (_, i) => series.times[i] >= first;
  return { ...series, times: series.times.filter(isKept), values: series.values.filter(isKept) };
}

/** All that the rules wrote and found, in the past too. */
function found({ store, alerts, failures }) {
  const written = store.all().filter(({ labels }) => !["a", "b"].includes(labels.__name__));
  const samples = written.map(({ labels, times, values, staleAt = [] }) => [
    formatSeries(labels),
    [times, values, staleAt].map((numbers) => numbers.join()),
  ]);
  return [Object.fromEntries(samples), alerts, failures];
}

test("rules that go on from a run with the same past find what they would by themselves, on far less of it", () => {
  let resumed = 0;
  const property = fc.property(ruleGroups({ loops: false, settings }), inputSeries, (groups, input) => {
    const [ruleSet, series] = [ruleSetOf([...groups, READERS]), seriesOf(input)];
    const calm = series.map(({ times, values, ...rest }) => ({
      ...rest,
      times,
      values: values.map((value, i) => (times[i] < OPTIONS.start ? value : 5)),
    }));
    const earlier = evaluateRules(ruleSet, calm, OPTIONS);
    fc.pre(earlier.failures.length === 0);
    const options = { ...OPTIONS, resumes: true, resumesFrom: earlier };
    const past = pastNeeded(ruleSet, options);
    const recent = series.map((one) => since(one, OPTIONS.start - past(one.labels.__name__)));
    expect(found(evaluateRules(ruleSet, recent, options))).toEqual(found(evaluateRules(ruleSet, series, OPTIONS)));
    if (recent.some(({ times }, i) => times.length > 0 && times.length < series[i].times.length)) resumed++;
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 30) });
  expect(resumed).toBeGreaterThan(15);
});
