import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { evaluateRules } from "../../../src/prometheus/rules/evaluate.js";
import { evaluateWithPromtool } from "../../../src/real/promtool/backend.js";
import { inputSeries, ruleGroups } from "../../prometheus/rules/generate.js";
import { MINUTE, ruleSetOf, seriesOf } from "../../prometheus/rules/support.js";
import { has, tool } from "../../support/needs.js";

const EPOCH = Date.UTC(2027, 0, 4, 10);
const options = {
  start: EPOCH,
  end: EPOCH + 12 * MINUTE,
  phase: EPOCH + 7000,
  interval: MINUTE,
  externalLabels: { region: "eu", job: "never wins" },
};
const scrapes = (list, past = 12 * MINUTE) => seriesOf(list, { start: EPOCH - past + 3000, interval: 30_000 });
const single = (rules, group = {}, major = 3) => ruleSetOf([{ name: "g", ...group, rules }], major);

async function expectAgreement(ruleSet, series) {
  const real = await evaluateWithPromtool(ruleSet, series, options, tool("promtool", ruleSet.major));
  const { alerts, failures } = evaluateRules(ruleSet, series, options);
  expect(JSON.stringify(real, null, 1)).toBe(JSON.stringify({ alerts, failures }, null, 1));
  return real;
}

it("says when promtool is missing", async () => {
  await expect(evaluateWithPromtool(single([]), [], options, "no-such-promtool")).rejects.toThrow(
    "was not found on PATH",
  );
});

it.each([
  [{ alert: "A", expr: "rate(later[5m])" }, "it reads the history of later"],
  [{ alert: "A", expr: "a offset -1m" }, "it has a negative offset"],
  [{ alert: "A", expr: "a @ 100" }, "it has a fixed @ time"],
])("refuses %j by name", async (rule, reason) => {
  await expect(evaluateWithPromtool(single([rule, { record: "later", expr: "a" }]), [], options)).rejects.toThrow(
    new RegExp(`rules.yml:\\d+.*${reason}`),
  );
});

describe.skipIf(!has.tools)("the promtool backend", { timeout: 120_000 }, () => {
  it.each([2, 3])("agrees with the virtual one on generated rules, as Prometheus %i", async (major) => {
    const settings = fc.constantFrom({}, {}, { interval: "30s" }, { interval: "2m" });
    const cases = fc.sample(fc.tuple(ruleGroups({ loops: false, settings }), inputSeries), {
      seed: major,
      numRuns: 8,
    });
    let fired = 0;
    for (const [groups, input] of cases) {
      const { alerts } = await expectAgreement(ruleSetOf(groups, major), scrapes(input, 4 * MINUTE));
      fired += alerts.filter(({ firedAt }) => firedAt > EPOCH).length;
    }
    expect(fired).toBeGreaterThan(10);
  });

  it("follows three days of past, a query offset, and text that needs escaping", async () => {
    const rules = [
      { alert: "Early", expr: "slow > 0.011" },
      { record: "slow", expr: "rate(errors_total[3d])" },
      {
        alert: "Burn",
        expr: "slow > 0.011 # a, time: 1m",
        for: "2m",
        annotations: { text: 'é "{{ $labels.path }}"\n  ]\n{{ $value }}' },
      },
    ];
    const series = scrapes(
      [{ series: 'errors_total{path="a\\n, \\"b\\"} 1"}', values: "0+0.25x8700 2500+200x30" }],
      8700 * 30_000,
    );
    const { alerts } = await expectAgreement(single(rules, { query_offset: "45s" }), series);
    expect(alerts.map(({ name, firedAt }) => [name, (firedAt - EPOCH) / 1000])).toEqual([
      ["Burn", 307],
      ["Early", 247],
    ]);
  });

  it("reports a rule's failure, and what it did before", async () => {
    const series = scrapes([
      { series: 'a{n="1"}', values: "_x24 1x40" },
      { series: 'a{n="2"}', values: "_x34 1x40" },
    ]);
    const { alerts, failures } = await expectAgreement(
      single([{ alert: "A", expr: "a", labels: { n: "same" } }]),
      series,
    );
    expect(alerts).toMatchObject([{ firedAt: EPOCH + 7000 }]);
    expect(failures).toMatchObject([{ at: EPOCH + 307_000, message: expect.stringContaining("same labelset") }]);
  });

  it.each([2, 3])("agrees on an annotation that queries scraped series, as Prometheus %i", async (major) => {
    const series = scrapes([
      { series: 'a{job="x"}', values: "0x29 1x8 0x10" },
      { series: 'info{job="x", version="old"}', values: "1x3 stale" },
      { series: 'info{job="x", version="new"}', values: "_x30 1x18" },
    ]);
    const query = "last_over_time(info{job=%q}[1h])";
    const versions = `{{ range printf "${query}" $labels.job | query | sortByLabel "version" }}{{ .Labels.version }};{{ end }}`;
    const rule = { alert: "A", expr: "a == 1", for: "1m", annotations: { versions } };
    const { alerts } = await expectAgreement(
      single(
        [rule, { alert: "B", expr: 'ALERTS_FOR_STATE{alertname="A"}', annotations: { at: "{{ $value }}" } }],
        {},
        major,
      ),
      series,
    );
    expect(alerts[0].annotations).toEqual({ versions: "new;old;" });
  });

  it("refuses what is past promtool's limits, or meant for another version", async () => {
    const series = scrapes([{ series: "a", values: "1x12000" }], 12000 * 30_000);
    const run = (rule, major) => evaluateWithPromtool(single([rule], {}, major), series, options, tool("promtool", 3));
    await expect(run({ alert: "A", expr: "rate(a[4d])" })).rejects.toThrow("10,000 samples");
    await expect(run({ alert: "A", expr: "a", labels: { b: '{{ query "a" }}' } })).rejects.toThrow(
      "templates calls query",
    );
    for (const b of ['{{ query "time()" }}', '{{ query "ALERTS" }}', "{{ query $labels.job }}"])
      await expect(run({ alert: "A", expr: "a", annotations: { b } })).rejects.toThrow(
        /an annotation's query|its own output/,
      );
    await expect(run({ record: "r", expr: "r + 1 or vector(0)" })).rejects.toThrow("it reads its own output");
    expect(await run({ alert: "A", expr: 'count({__name__=~".+"}) > 100' })).toEqual({ alerts: [], failures: [] });
    await expect(run({ alert: "A", expr: "a" }, 2)).rejects.toThrow("or use --prometheus 3");
  });
});
