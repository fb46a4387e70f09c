import fc from "fast-check";
import { expect, test } from "vitest";
import { Store } from "../../../src/prometheus/promql/store.js";
import { evaluateRules } from "../../../src/prometheus/rules/evaluate.js";
import { until } from "../../../src/prometheus/rules/output-series.js";
import { RuleStream } from "../../../src/prometheus/rules/stream.js";
import { inputSeries, ruleGroups } from "./generate.js";
import { MINUTE, ruleSetOf, seriesOf } from "./support.js";

const END = 60 * MINUTE;
const settings = fc.constantFrom({}, {}, { interval: "2m" }, { interval: "30s" }, { limit: 2 }, { query_offset: "1m" });
const cuts = fc.array(fc.integer({ min: -10 * MINUTE, max: END }), { minLength: 3, maxLength: 25 });

test.each([false, true])("evaluating in legs finds what evaluating at once does (loops: %s)", (loops) => {
  let fired = 0;
  const property = fc.property(ruleGroups({ loops, settings }), inputSeries, cuts, (groups, input, times) => {
    const [ruleSet, series] = [ruleSetOf(groups), seriesOf(input)];
    const options = { start: 0, end: END, interval: MINUTE, externalLabels: { region: "eu" } };
    const stream = new RuleStream(ruleSet, options);
    for (const to of [...times.sort((a, b) => a - b), END]) stream.advance(new Store(until(series, to)), to);
    const whole = evaluateRules(ruleSet, series, options).alerts.filter(({ firedAt }) => firedAt !== undefined);
    expect(stream.alerts()).toEqual(whole);
    fired += whole.length;
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 25) });
  expect(fired).toBeGreaterThan(50);
});
