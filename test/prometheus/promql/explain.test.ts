import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PromqlError } from "../../../src/prometheus/promql/error.js";
import { explainExpr } from "../../../src/prometheus/promql/explain.js";
import { parse } from "../../../src/prometheus/promql/parse.js";
import { expressions, INTERVAL, inputs } from "./generate.js";
import { MINUTE, storeOf } from "./support.js";

const when = (time) => `at minute ${time / MINUTE}`;

/** The window runs from minute 20 to minute 50. `at` is the text under the carets. */
function why(text, input, holdFor = 0) {
  const grid = { start: 20 * MINUTE, step: MINUTE, count: 31 };
  const found = explainExpr(parse(text, 3), storeOf(input), grid, {
    major: 3,
    subqueryStep: MINUTE,
    holdFor: holdFor * MINUTE,
    when,
  });
  return found && { ...found, at: text.slice(found.from, found.to) };
}

const FAILING = { 'failed_total{server="a",reason="x"}': "0x20 6+6x39", 'calls_total{server="a"}': "0+6x60" };

const SILENT_ALERTS = [
  {
    name: "the series vanishes",
    input: { 'up{job="mcp"}': "1x21 stale" },
    broken: 'up{job="mcp"} == 0',
    mended: 'up{job="mcp"} == 0 or absent(up{job="mcp"})',
    expected: ["vanished", 'up{job="mcp"}', 'up{job="mcp"} vanished: its last sample was at minute 21'],
  },
  {
    name: "the series vanished before the window, while another stays healthy",
    input: { 'up{i="a"}': "1x18 stale", 'up{i="b"}': "1x60" },
    broken: "up == 0",
    mended: "up offset 30m unless up",
    expected: ["vanished", "up", 'up{i="a"} vanished: its last sample was at minute 18'],
  },
  {
    name: "absent() over several targets",
    input: { 'probe_ok{server="a"}': "1x60", 'probe_ok{server="b"}': "1x19 stale", 'expected{server="b"}': "1x60" },
    broken: 'absent(probe_ok{server=~".+"})',
    mended: "expected unless on(server) probe_ok",
    expected: ["survivor", 'absent(probe_ok{server=~".+"})', /server="b"} vanished.*survivor: probe_ok\{server="a"}/],
  },
  {
    name: "a counter born at 1",
    input: { errors_total: "_x22 1x38" },
    broken: "increase(errors_total[5m]) > 0",
    mended: "increase(errors_total[5m]) > 0 or (errors_total > 0 unless errors_total offset 5m)",
    expected: ["born_counter", "errors_total", /born at 1, at minute 22/],
  },
  {
    name: "a window too short for the scrape",
    input: { errors_total: "0+1x60" },
    broken: "rate(errors_total[30s]) > 0",
    mended: "rate(errors_total[4m]) > 0",
    expected: ["too_few_samples", "errors_total[30s]", /needs two samples.*30s window.*every 1m/],
  },
  {
    name: "a label on one side of a ratio",
    input: FAILING,
    broken: "rate(failed_total[5m]) / rate(calls_total[5m]) > 0.1",
    mended: "sum by(server) (rate(failed_total[5m])) / sum by(server) (rate(calls_total[5m])) > 0.1",
    expected: ["labels_differ", "rate(failed_total[5m]) / rate(calls_total[5m])", /reason is only on the left$/],
  },
  {
    name: "a label that differs across and",
    input: { 'burn{server="a",window="5m"}': "20x60", 'burn{server="a",window="1h"}': "20x60" },
    broken: 'burn{window="5m"} > 14 and burn{window="1h"} > 14',
    mended: 'burn{window="5m"} > 14 and on(server) burn{window="1h"} > 14',
    expected: ["labels_differ", /^burn.* and .*14$/, /window is "5m" on the left and "1h" on the right/],
  },
  {
    name: "0/0 in a long window",
    input: { failed_total: "0x20 6+6x39", calls_total: "0x20 6+6x39" },
    broken: "avg_over_time((rate(failed_total[5m]) / rate(calls_total[5m]))[1h:1m]) > 0.1",
    mended: "rate(failed_total[1h]) / rate(calls_total[1h]) > 0.1",
    expected: ["not_a_number", "rate(failed_total[5m]) / rate(calls_total[5m])", /0\/0.*whole 1h window/],
  },
  {
    name: "a recorded NaN in a long window, beside a healthy series",
    input: { 'ratio{s="a"}': "0x9 NaN 0x9 1x39", 'ratio{s="b"}': "0+0.0001x60" },
    broken: "avg_over_time(ratio[1h]) > 0.1",
    mended: "avg_over_time((ratio >= 0)[1h:]) > 0.1",
    expected: ["not_a_number", "ratio[1h]", /samples include NaN/],
  },
  {
    name: "one empty term in a sum",
    input: { 'calls_total{outcome="error"}': "0+6x60", 'calls_total{outcome="ok"}': "0+6x60" },
    broken: `(sum(rate(calls_total{outcome="error"}[5m])) + sum(rate(calls_total{outcome="timeout"}[5m])))
      / sum(rate(calls_total[5m])) > 0.1`,
    mended: 'sum(rate(calls_total{outcome!="ok"}[5m])) / sum(rate(calls_total[5m])) > 0.1',
    expected: ["empty_term", 'outcome="timeout"', /only ever "error", "ok"; one empty term/],
  },
  {
    name: "the value in a label",
    input: { latency_seconds: "3+1x60" },
    holdFor: 5,
    broken: 'count_values("seen", latency_seconds > 2)',
    mended: "latency_seconds > 2",
    expected: ["changing_labels", /^count_values/, /seen changed/],
  },
  {
    name: "flapping",
    input: { probe_ok: "0 0 0 1 ".repeat(16) },
    holdFor: 5,
    broken: "probe_ok == 0",
    mended: "avg_over_time(probe_ok[10m]) < 0.8",
    expected: ["flapping", "probe_ok == 0", /8 separate times.*at most 2m of 5m/],
  },
  {
    name: "samples too far apart",
    input: { probe_ok: "0 _x9 ".repeat(7) },
    holdFor: 15,
    broken: "probe_ok == 0",
    mended: "last_over_time(probe_ok[25m]) == 0",
    expected: ["sparse_samples", "probe_ok", /only every 10m, and drops out 5m after each/],
  },
  {
    name: "a dead probe's frozen success",
    input: { probe_ok: "1x60", probe_last_run_seconds: "0+60x20 1200x39" },
    broken: "probe_ok == 0",
    mended: "time() - probe_last_run_seconds > 600",
    expected: ["frozen", "probe_ok == 0", /stayed at 1 throughout/, /probe_last_run_seconds stood still/],
  },
  {
    name: 'le="1" stored as 1.0',
    input: { 'd_bucket{le="1.0"}': "0+1x60", 'd_bucket{le="+Inf"}': "0+6x60", d_count: "0+6x60" },
    broken: '1 - sum(rate(d_bucket{le="1"}[5m])) / sum(rate(d_count[5m])) > 0.05',
    mended: '1 - sum(rate(d_bucket{le=~"1([.]0)?"}[5m])) / sum(rate(d_count[5m])) > 0.05',
    expected: ["bound_spelling", 'le="1"', /stored as le="1.0"/, 'le=~"1([.]0)?"'],
  },
  {
    name: "a threshold above the top bucket",
    input: { 'd_bucket{le="1"}': "0x60", 'd_bucket{le="10"}': "0+1x60", 'd_bucket{le="+Inf"}': "0+6x60" },
    broken: "histogram_quantile(0.95, rate(d_bucket[5m])) > 30",
    mended: "histogram_quantile(0.95, rate(d_bucket[5m])) >= 10",
    expected: ["top_bucket", /^histogram_quantile.*\)$/, /never be > 30.*which is 10/],
  },
  {
    name: "a threshold above the top bucket, in another unit",
    input: { 'd_bucket{le="1"}': "0x60", 'd_bucket{le="10"}': "0+1x60", 'd_bucket{le="+Inf"}': "0+6x60" },
    broken: "1000 * histogram_quantile(0.95, rate(d_bucket[5m])) > 30000",
    mended: "1000 * histogram_quantile(0.95, rate(d_bucket[5m])) >= 10000",
    expected: [
      "top_bucket",
      /^histogram_quantile.*\)$/,
      /never be > 30000.*which is 10/,
      "above 30, or lower the threshold",
    ],
  },
  {
    name: "a join that fails on duplicates",
    input: {
      'probe_ok{server="a"}': "0x60",
      'info{server="a",team="t",v="1"}': "1x60",
      'info{server="a",team="t",v="2"}': "1x60",
    },
    broken: "(probe_ok == 0) * on(server) group_left(team) info",
    mended: "(probe_ok == 0) * on(server) group_left(team) max by(server,team)(info)",
    expected: ["evaluation_error", /^info$/, /31 of 31.*duplicate series for the match group \{server="a"}/],
  },
];

function expectExplanation(found, [cause, at, message, hint]) {
  expect(found.cause).toBe(cause);
  if (typeof at === "string") expect(found.at).toBe(at);
  else expect(found.at).toMatch(at);
  expect(found.message).toMatch(message);
  if (hint) expect(found.hint).toMatch(hint);
}

describe("a silent alert is explained, and its mended form needs no explanation", () => {
  test.each(SILENT_ALERTS)("$name", ({ input, broken, mended, holdFor, expected }) => {
    expectExplanation(why(broken, input, holdFor), expected);
    expect(why(mended, input, holdFor)).toBeUndefined();
  });
});

const DATA = {
  ...FAILING,
  'ratio{tool="busy"}': "0.01x24 0.04 0.02x34",
  'ratio{tool="idle"}': "NaNx60",
  'late{server="billing-mcp"}': "0x45 1x14",
  'early{server="billing-mcp"}': "0x20 1 1 1 0x36",
  'slow_bucket{le="1"}': "0+1x60",
  future: "_x55 1x5",
  brief: "0+1x22 stale",
  rising: "0+0.0000001x50",
};

test.each([
  ["ratio > 0.05", "threshold", "ratio > 0.05", 'ratio{tool="busy"} peaked at 0.04 against > 0.05, at minute 25'],
  ["0.05 < ratio", "threshold", "0.05 < ratio", "peaked at 0.04 against > 0.05"],
  ["ratio < 0.001", "threshold", "ratio < 0.001", "fell no lower than 0.01"],
  ["1 + rising > 1.00001", "threshold", /^1 \+/, "peaked at 1.000005 against > 1.00001"],
  ["ratio > 0.9 or ratio > 0.05 or gone > 1", "threshold", "ratio > 0.05", "0.04"],
  ["late > 0 and ratio > 0.05", "threshold", "ratio > 0.05", "0.04"],
  ["late > 2 * early + 5", "threshold", /^late/, "peaked at 1 against > 5"],
  ["rate(failed_total[6h]) > 1", "threshold", /^rate/, "peaked at", /6h range was still mostly/],
  ['ratio{tool="idle"} > 0', "not_a_number", 'ratio{tool="idle"}', "NaN"],
  ["late > scalar(gone)", "not_a_number", "scalar(gone)", "exactly one series"],
  ["histogram_quantile(0.9, slow_bucket) > 0", "not_a_number", /^histogram/, 'no le="+Inf" bucket'],
  ["histogram_quantile(0.9, sum(slow_bucket)) > 0", "no_buckets", "sum(slow_bucket)", "le label"],
  ["histogram_count(rate(slow[5m])) > 0", "native", /^histogram_count/, "native histograms"],
  ["sum(rate(call_total[5m])) > 0", "no_such_metric", "call_total", "no metric named call_total", '"calls_total"'],
  ['max_over_time(late{sever="x"}[5m:]) > 0', "no_such_label", 'sever="x"', "late has no label sever", '"server"'],
  ['late{server="biling-mcp"}', "no_such_label", 'server="biling-mcp"', "only ever", '"billing-mcp"'],
  ['late{server=~"billing"}', "no_such_label", 'server=~"billing"', "matches nothing", "whole value"],
  ["brief > 100", "vanished", "brief", "at minute 22"],
  ["future", "no_samples", "future", "has its first sample only at minute 55"],
  ["late > 0 and early > 0", "never_together", "late > 0 and early > 0", "never at the same evaluation"],
  ["late > 0 unless early", "suppressed", "early", 'early{server="billing-mcp"}'],
  ["rate((ratio == 0.04)[5m:1m])", "too_few_samples", /^\(ratio/, "begins, ends or has a gap there"],
  ["max_over_time(brief[1m:1m]) > 100", "vanished", "brief", "at minute 22"],
  ["absent(late)", "still_present", "absent(late)", "stayed"],
  ["topk(0, late)", "no_result", "topk(0, late)", "keeps no series"],
])("%s is explained as %s", (text, ...expected) => expectExplanation(why(text, DATA), expected));

test("a result that doesn't last says how long it was pending", () => {
  expect(why("late > 0", DATA, 5).message).toBe("it became true only at minute 46, and was pending for 4m of 5m");
  expect(why("early > 0", DATA, 5).message).toMatch("at most 2m of 5m, and stopped being true at minute 24");
  expect(why("late > 0", DATA, 4)).toBeUndefined();
});

test("the selector comes with a cause that lies in it, so that its recording rule can be explained in turn", () => {
  expect(why("job:errors:rate5m > 1", DATA).selector.name).toBe("job:errors:rate5m");
  expect(why("ratio > 1", DATA).selector.name).toBe("ratio");
  expect(why("late > 0 and early > 0", DATA).selector).toBeUndefined();
});

test("any expression is explained at a place inside its text", () => {
  const causes = new Set();
  const check = fc.property(expressions, inputs, fc.nat(12), (text, input, minutes) => {
    const grid = { start: 10 * MINUTE, step: MINUTE, count: 1 + minutes };
    const options = { major: 3, subqueryStep: MINUTE, horizon: 0, when, holdFor: (minutes % 3) * 3 * MINUTE };
    try {
      const found = explainExpr(parse(text, 3), storeOf(input, INTERVAL), grid, options);
      causes.add(found?.cause);
      if (!found) return;
      expect(text.slice(found.from, found.to)).not.toBe("");
      expect(`${found.message} ${found.hint ?? ""}`).not.toMatch(/undefined|\[object|Infinity/);
    } catch (error) {
      if (!(error instanceof PromqlError)) throw error;
    }
  });
  fc.assert(check, { seed: 1, numRuns: 800, unbiased: true, endOnFailure: true });
  expect(causes.size).toBeGreaterThan(15);
});
