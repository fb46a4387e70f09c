import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { rulesReadBy, scrapedSelectors } from "../../../src/prometheus/rules/dependencies.js";
import { evaluateRules } from "../../../src/prometheus/rules/evaluate.js";
import { pastNeeded } from "../../../src/prometheus/rules/plan.js";
import { inputSeries, ruleGroups } from "./generate.js";
import { MINUTE, ruleSetOf, seriesOf } from "./support.js";

const HOUR = 60 * MINUTE;
const options = { start: 0, end: 20 * MINUTE, interval: MINUTE };
const minutes = ({ name, pendingAt, firedAt, endedAt }) => [
  name,
  ...[pendingAt, firedAt, endedAt].map((time) => time && time / MINUTE),
];
const alerts = (groups, values, more = {}) =>
  evaluateRules(ruleSetOf(groups), seriesOf([{ series: "a", values }]), { ...options, ...more }).alerts.map(minutes);

describe("alert states", () => {
  it("follow for and keep_firing_for", () => {
    const rules = [{ alert: "A", expr: "a > 0", for: "2m", keep_firing_for: "2m" }];
    expect(alerts([{ name: "g", rules }], "0 1 1 0 1 1 1 0 1 0x20")).toEqual([
      ["A", 1, undefined, 3],
      ["A", 4, 6, 11],
    ]);
  });

  it("are evaluated at the group's own interval and phase", () => {
    const groups = [{ name: "g", interval: "4m", rules: [{ alert: "A", expr: "a > 0", for: "1m" }] }];
    expect(alerts(groups, "0 0 1x30", { phase: MINUTE })).toEqual([["A", 5, 9, undefined]]);
  });

  it("see an earlier rule of their group at once, and any other one evaluation late", () => {
    const reader = (alert) => ({ alert, expr: "r > 0" });
    const groups = [
      { name: "g", rules: [reader("Before"), { record: "r", expr: "a" }, reader("After")] },
      { name: "h", rules: [reader("Elsewhere")] },
    ];
    expect(alerts(groups, "0 0 1 1 stale")).toEqual([
      ["After", 2, 2, 4],
      ["Before", 3, 3, 5],
      ["Elsewhere", 3, 3, 5],
    ]);
  });

  it("see no gap in another group's series that is recorded every five minutes", () => {
    const groups = [
      { name: "g", interval: "5m", rules: [{ record: "r", expr: "a" }] },
      { name: "h", rules: [{ alert: "A", expr: "r > 0", for: "6m" }] },
    ];
    expect(alerts(groups, "0 1x30")).toEqual([["A", 6, 12, undefined]]);
  });

  it("can read themselves", () => {
    const rules = [{ alert: "A", expr: 'a > 8 or (a > 4 and on () ALERTS{alertname="A"})' }];
    expect(alerts([{ name: "g", rules }], "5 9 5 5 4 5x20")).toEqual([["A", 1, 1, 4]]);
  });

  it("carry the external labels that they lack, and annotations from when they fired", () => {
    const rules = [
      {
        alert: "A",
        expr: "a",
        for: "2m",
        labels: { env: "own" },
        annotations: { v: "{{ $value }} {{ $externalLabels.env }}" },
      },
    ];
    const result = evaluateRules(ruleSetOf([{ name: "g", rules }]), seriesOf([{ series: "a", values: "1+1x30" }]), {
      ...options,
      externalLabels: { env: "prod", region: "eu" },
    });
    expect(result.alerts).toEqual([
      {
        rule: 0,
        name: "A",
        labels: { alertname: "A", env: "own", region: "eu" },
        annotations: { v: "3 prod" },
        pendingAt: 0,
        firedAt: 2 * MINUTE,
      },
    ]);
  });

  it("end, with a failure, when a rule passes its group's limit", () => {
    const series = seriesOf([
      { series: 'a{n="1"}', values: "1x30" },
      { series: 'a{n="2"}', values: "_x3 1x30" },
    ]);
    const result = evaluateRules(
      ruleSetOf([{ name: "g", limit: 1, rules: [{ alert: "A", expr: "a" }] }]),
      series,
      options,
    );
    expect(result.failures).toEqual([{ rule: 0, at: 3 * MINUTE, message: "exceeded limit of 1 with 2 alerts" }]);
    expect(result.alerts.filter(({ firedAt }) => firedAt !== undefined).map(minutes)).toEqual([["A", 0, 0, 3]]);
  });
});

describe("the past", () => {
  const ruleSet = ruleSetOf([
    {
      name: "g",
      rules: [
        { record: "r", expr: "rate(slow_total[6h])" },
        { alert: "Slow", expr: "avg_over_time(r[1h] offset 1d) > 1", for: "30m" },
        { alert: "Quick", expr: 'up == 0 unless on () ALERTS{alertname="Other"}' },
        { alert: "Meta", expr: 'ALERTS{alertname="Slow"}' },
      ],
    },
  ]);

  it("is as long as each metric needs, through recording rules, offsets and for", () => {
    const past = pastNeeded(ruleSet, { interval: MINUTE });
    expect(Math.floor(past("slow_total") / (HOUR / 2))).toBe(2 * (6 + 1 + 24) + 1);
    expect([past("up"), past("unread")]).toEqual([7 * MINUTE, 0]);
    expect(pastNeeded(ruleSet, { interval: MINUTE, only: [ruleSet.rules[2]] })("slow_total")).toBe(0);
  });

  it("covers what a template's query reads, which may be another rule", () => {
    const team = `{{ printf "owner{job=%q}" $labels.job | query | first | label "team" }}`;
    const routed = ruleSetOf([
      { name: "g", rules: [{ alert: "A", expr: "a", labels: { team } }] },
      { name: "h", rules: [{ record: "owner", expr: "max_over_time(info[1h])" }] },
    ]);
    const only = [routed.rules[0]];
    expect(pastNeeded(routed, { interval: MINUTE, only })("info")).toBeGreaterThan(HOUR);
    expect(rulesReadBy(routed, only[0])).toEqual([]);
    const series = seriesOf([
      { series: 'a{job="x"}', values: "_x2 1x30" },
      { series: 'info{job="x",team="t"}', values: "1" },
    ]);
    expect(evaluateRules(routed, series, { ...options, only }).alerts).toMatchObject([{ labels: { team: "t" } }]);
  });

  it("follows from what each rule reads", () => {
    const [, , quick, meta] = ruleSet.rules;
    expect(rulesReadBy(ruleSet, meta).map(({ name }) => name)).toEqual(["Slow", "r"]);
    expect(rulesReadBy(ruleSet, quick)).toEqual([]);
    expect(scrapedSelectors(ruleSet, meta).map(({ selector, rule }) => [selector.name, rule.name])).toEqual([
      ["slow_total", "r"],
    ]);
  });
});

describe("on generated rules", () => {
  const settings = fc.constantFrom({}, { interval: "30s" }, { interval: "2m" }, { query_offset: "1m" });
  const late = { start: 40 * MINUTE, end: 55 * MINUTE, phase: 0, interval: MINUTE };
  /** What came before the start depends on how early a rule began. */
  const states = ({ alerts }) =>
    alerts
      .filter(({ endedAt }) => !(endedAt <= late.start))
      .map(({ labels, pendingAt, firedAt, endedAt }) =>
        JSON.stringify([
          Object.entries(labels).sort(),
          Math.max(pendingAt, late.start),
          Math.max(firedAt, late.start),
          endedAt,
        ]),
      )
      .sort();

  it("starting late, on only the past that is needed, gives the states of a Prometheus that ran all along", () => {
    fc.assert(
      fc.property(ruleGroups({ loops: false, settings }), inputSeries, (groups, input) => {
        // With it, a flapping alert's state can go back without end.
        for (const rule of groups.flatMap(({ rules }) => rules)) delete rule.keep_firing_for;
        const [ruleSet, series] = [ruleSetOf(groups), seriesOf(input)];
        const past = pastNeeded(ruleSet, late);
        const trimmed = series.map((each) => {
          const isKept = (_, i) => each.times[i] >= late.start - past(each.labels.__name__);
          return { ...each, times: each.times.filter(isKept), values: each.values.filter(isKept) };
        });
        expect(states(evaluateRules(ruleSet, trimmed, late))).toEqual(
          states(evaluateRules(ruleSet, series, { ...late, start: -HOUR })),
        );
      }),
      { seed: 1, numRuns: 100 },
    );
  });

  it("an edited rule set, evaluated on top of the earlier result, gives what it gives afresh", () => {
    const groupsOf = fc.boolean().chain((loops) => ruleGroups({ loops, settings }));
    fc.assert(
      fc.property(groupsOf, inputSeries, fc.nat(3), fc.boolean(), (generated, input, which, remove) => {
        const groups = structuredClone(generated);
        const series = seriesOf(input);
        const before = evaluateRules(ruleSetOf(groups), series, late);
        if (remove) groups[0].rules.splice(which, 1);
        else groups[0].rules[which].expr = "b < 5";
        const edited = ruleSetOf(groups);
        const [reused, fresh] = [before, undefined].map((previous) => evaluateRules(edited, series, late, previous));
        const since = ({ alerts }) => alerts.filter(({ pendingAt }) => pendingAt >= late.start);
        expect([states(reused), since(reused), reused.failures]).toEqual([states(fresh), since(fresh), fresh.failures]);
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});

describe("a rule that is evaluated in steps", () => {
  const series = seriesOf([{ series: "a", values: "0+1x30" }]);
  const groupsWith = (query_offset, threshold) => [
    { name: "late", query_offset, rules: [{ record: "r", expr: "a" }] },
    {
      name: "readers",
      rules: [
        { record: "s", expr: "max_over_time(r[5m])" },
        { alert: "A", expr: `s > ${threshold}` },
      ],
    },
  ];
  const edited = (...args) => {
    const before = evaluateRules(ruleSetOf(groupsWith("1m", 5)), series, options);
    const ruleSet = ruleSetOf(groupsWith(...args));
    return [before, undefined].map((previous) => evaluateRules(ruleSet, series, options, previous));
  };

  it.each([
    ["1m", 7, 10],
    ["3m", 5, 10],
  ])("gives what it gives afresh once its input is %s late and the threshold %i", (offset, threshold, pendingAt) => {
    const [reused, fresh] = edited(offset, threshold);
    expect(reused.alerts).toEqual(fresh.alerts);
    expect(fresh.alerts.map(minutes)[0][1]).toBe(pendingAt);
  });
});
