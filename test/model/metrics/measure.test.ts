import { describe, expect, test } from "vitest";
import { changedFamilies } from "../../../src/model/metrics/difference.js";
import { check, configOf, EPOCH, every, MINUTE, measured, recordingOf, target } from "./recordings.js";

const HOUR = 60 * MINUTE;
const calls = (from, to, fields = {}) => every(1000, from + 500, to, (end) => ({ end, ...fields }));
const checks = (from, to, changes) => every(MINUTE, from + 5000, to, (at) => check(at, changes));
const healthy = recordingOf(HOUR, calls(0, HOUR), checks(0, HOUR));

const CALLS = "metrics: { calls_total: { count: handler, labels: { status: { ok: good, else: bad } } } }";
const GOOD = 'calls_total{instance="a", job="mcp-server", status="good"}';
const BAD = 'calls_total{instance="a", job="mcp-server", status="bad"}';
const UP = 'up{instance="a", job="mcp-server"}';
const steps = (values) => [...values].slice(1).map((value, i) => value - values[i]);
const pick = (series, pattern) => series[Object.keys(series).find((name) => pattern.test(name))];

describe("counters", () => {
  const failing = recordingOf(HOUR, [...calls(0, 10 * MINUTE), ...calls(10 * MINUTE, HOUR, { outcome: "tool_error" })]);

  test("a series is born at its first use", () => {
    const bad = measured(failing, healthy, configOf(CALLS), { past: HOUR })[BAD];
    expect([bad.times[0], bad.values[0]]).toEqual([EPOCH + 11 * MINUTE, 60]);
  });

  test("`zero` gives the failures' series a past at 0, and so does having no labels", () => {
    const config = configOf(`metrics:
      calls_total: { count: handler, zero: true, labels: { tool: $tool, status: { ok: good, else: bad } } }
      errors_total: { count: handler, when: failed }`);
    const series = measured(failing, healthy, config, { past: HOUR });
    for (const name of [/status="bad"/, /^errors_total/]) {
      expect([-60, 10, 11].map(pick(series, name).at)).toEqual([0, 0, 60]);
    }
  });

  test("a row counts as its weight", () => {
    const heavy = recordingOf(HOUR, calls(0, HOUR, { weight: 50 }));
    expect(new Set(steps(measured(heavy, heavy, configOf(CALLS), { past: HOUR })[GOOD].values))).toEqual(
      new Set([3000]),
    );
  });

  test("only what is read is built, as far back as it is read, on shared times", () => {
    const past = (name) => ({ calls_total: HOUR, up: HOUR, mcp_live: 5 * MINUTE })[name];
    const series = measured(healthy, healthy, configOf(`profiles: [reference]\n${CALLS}`), { past });
    expect(new Set(Object.values(series).map(({ labels }) => labels.__name__))).toEqual(
      new Set(["calls_total", "up", "mcp_live"]),
    );
    expect(series[GOOD].times).toBe(series[UP].times);
    expect(pick(series, /^mcp_live/).times[0]).toBe(EPOCH - 6 * MINUTE);
  });
});

describe("the healthy past", () => {
  test.each([
    ["1m", 0],
    ["1m", 59_999],
    ["7m", 123_000],
    ["13s", -4000],
  ])("has no seam at a scrape interval of %s and a phase of %d ms", (scrape, phase) => {
    const config = configOf(`intervals: { scrape: ${scrape} }\n${CALLS}`);
    const { values, times } = measured(healthy, healthy, config, { past: 72 * HOUR, phase })[GOOD];
    expect(new Set(steps(values))).toEqual(new Set([config.intervals.scrape / 1000]));
    expect(values[0]).toBeGreaterThan(0);
    expect(times[0]).toBeLessThanOrEqual(EPOCH - 72 * HOUR);
  });

  test("doesn't depend on the healthy run after 30 minutes", () => {
    const late = [...calls(0, 30 * MINUTE), ...calls(30 * MINUTE, 2 * HOUR, { tool: "other", weight: 9 })];
    const longer = recordingOf(2 * HOUR, late, [
      ...checks(0, 30 * MINUTE),
      ...checks(30 * MINUTE, HOUR, { live: false }),
    ]);
    const [a, b] = [healthy, longer].map((one) =>
      measured(healthy, one, configOf(), { past: 3 * HOUR, phase: 17_000 }),
    );
    expect(JSON.stringify(b)).toBe(JSON.stringify(a));
  });

  test("a sum of fractions never falls, which would read as a reset", () => {
    const early = recordingOf(
      HOUR,
      every(1000, 0, 7 * MINUTE, (end) => ({ end, took: 33.3 + (end % 7) })),
    );
    const series = measured(early, early, configOf("metrics: { d: { time: handler } }"), { past: 72 * HOUR });
    expect(Math.min(...steps(pick(series, /^d_sum/).values))).toBe(0);
  });

  test("a series that only the healthy run uses goes on, flat", () => {
    const { at } = measured(recordingOf(HOUR), healthy, configOf(CALLS), { past: HOUR })[GOOD];
    expect([at(0) - at(-1), at(60) - at(0)]).toEqual([60, 0]);
  });

  test("a gauge holds its healthy value until the recording first sets it", () => {
    const series = measured(
      recordingOf(HOUR, [], checks(3 * MINUTE, HOUR, { outcome: "timeout", live: false })),
      healthy,
      configOf(),
      { past: HOUR },
    );
    expect([-60, -30, 0, 3, 4].map(pick(series, /^mcp_live/).at)).toEqual([1, 1, 1, 1, 0]);
    expect([-30, 3, 4].map(pick(series, /^mcp_probe_outcome.*"ok"/).at)).toEqual([1, 1, 0]);
    expect([-30, 3, 4].map(pick(series, /^mcp_probe_outcome.*"timeout"/).at)).toEqual([undefined, undefined, 1]);
  });
});

describe("a target that dies", () => {
  const outage = (exporter, instance, from, to) => [
    target(exporter, instance, from, false),
    target(exporter, instance, to),
  ];

  test("has up at 0, stale series, and counters that start again", () => {
    const recording = recordingOf(HOUR, calls(0, HOUR), outage("server", "a", 10.5 * MINUTE, 20.5 * MINUTE));
    const series = measured(recording, healthy, configOf(CALLS), { past: HOUR });
    expect([-60, 10, 11, 20, 21].map(series[UP].at)).toEqual([1, 1, 0, 0, 1]);
    expect([11, 20, 21, 22].map(series[GOOD].at)).toEqual([undefined, undefined, 30, 90]);
    expect(series[GOOD].staleAt).toEqual([EPOCH + 11 * MINUTE]);
  });

  test("between two scrapes only resets its counters", () => {
    const recording = recordingOf(HOUR, calls(0, HOUR), outage("server", "a", 610_000, 640_000));
    const series = measured(recording, healthy, configOf(CALLS));
    expect([series[UP].at(11), series[GOOD].at(11), series[GOOD].staleAt]).toEqual([1, 20, undefined]);
  });

  test("takes only its own families with it", () => {
    const events = [...checks(0, 10 * MINUTE), target("monitor", "edge", 10.5 * MINUTE, false)];
    const series = measured(recordingOf(HOUR, calls(0, HOUR), events), healthy, configOf());
    expect(pick(series, /^mcp_live/).staleAt).toEqual([EPOCH + 11 * MINUTE]);
    expect(series['up{instance="edge", job="mcp-monitor"}'].at(11)).toBe(0);
    expect(pick(series, /^mcp_requests_total/).staleAt).toBeUndefined();
  });
});

describe("what a family sees", () => {
  const growth = (rows, text, pattern) => {
    const { at } = pick(measured(recordingOf(HOUR, rows), recordingOf(HOUR), configOf(text)), pattern);
    return at(60);
  };
  const mixed = [
    { end: 1 },
    { end: 2, method: "tools/list", weight: 10 },
    { end: 3, outcome: "unknown_tool", weight: 100 },
    { end: 4, actor: "probe", weight: 1000 },
    { end: 5, layer: "http", outcome: "auth_invalid_token", httpStatus: 401, weight: 10_000 },
    { end: 6, layer: "http", outcome: "transport_error", httpStatus: 0, weight: 100_000 },
    { end: 7, outcome: "tool_error", errorCode: -32602, weight: 200 },
  ];

  test.each([
    ["metrics: { n: { count: handler } }", 1],
    ["metrics: { n: { count: handler, methods: all } }", 11],
    ["metrics: { n: { count: handler, unknown_tools: true } }", 301],
    ["metrics: { n: { count: handler, when: unknown_tool } }", 100],
    ["metrics: { n: { count: handler, when: failed } }", 0],
    ["metrics: { n: { count: handler }, health: { status: ready } }", 1],
    ["metrics: { n: { count: handler }, probe: { status: synthetic_ok } }", 1001],
    ["metrics: { n: { count: http, background: false } }", 10_000],
    ["metrics: { n: { count: http, when: { http_class: 5xx } } }", 0],
  ])("%s counts %d", (text, expected) => expect(growth(mixed, text, /^n\{/)).toBe(expected));

  test("the reference families leave the probe's traffic out", () => {
    expect(growth(mixed, "", /^mcp_requests_total.*tools\/call.*"ok"/)).toBe(1);
  });

  test.each([
    [3, ["0.1", "1.0", "+Inf"]],
    [2, ["0.1", "1", "+Inf"]],
  ])("a histogram's bounds are inclusive, and spelt as Prometheus %d stores them", (version, bounds) => {
    const rows = [100, 101, 1000, 5000].map((took) => ({ end: 9000, took }));
    const text = `prometheus: { version: ${version} }\nmetrics: { d: { time: handler, buckets: [0.1, 1] } }`;
    const series = Object.values(measured(recordingOf(HOUR, rows), recordingOf(HOUR), configOf(text)));
    expect(series.filter(({ labels }) => labels.le).map(({ labels, at }) => [labels.le, at(1)])).toEqual(
      bounds.map((le, i) => [le, [1, 3, 4][i]]),
    );
    expect(growth(rows, text, /^d_sum/)).toBeCloseTo(6.201);
  });

  test("a gauge holds what is in flight, and the mean of what a sampled row stands for", () => {
    const config = configOf("metrics: { busy: { inflight: handler } }");
    const busy = (rows) => pick(measured(recordingOf(HOUR, rows), recordingOf(HOUR), config), /^busy/).at;
    const hung = [
      { start: 30_000, end: 150_000 },
      { start: 90_000, end: Number.POSITIVE_INFINITY },
    ];
    expect([0, 1, 2, 3, 60].map(busy(hung))).toEqual([0, 1, 2, 1, 1]);
    expect([5, 6].map(busy(calls(0, HOUR, { weight: 1000 })))).toEqual([80, 80]);
  });

  test("each verdict has its number of agents, and each finding is 1 while it lasts", () => {
    const audit = (at, agent, verdict) => ({ type: "audit", at, agent, workflow: "w", verdict, reason: "" });
    const events = [audit(1, "x", "converged"), audit(2, "y", "converged"), audit(90_000, "y", "stale")];
    events.push(check(1, { findings: ["added", "removed"] }), check(90_000, { findings: ["added"] }));
    const series = measured(recordingOf(HOUR, [], events), healthy, configOf());
    const states = [/"converged"/, /"stale"/, /"incomplete"/, /kind="added"/, /kind="removed"/];
    expect(states.map((name) => [1, 2].map(pick(series, name).at))).toEqual([
      [2, 1],
      [0, 1],
      [0, 0],
      [1, 1],
      [1, 0],
    ]);
  });
});

test("the families that differ from the healthy run's are named, whether or not a rule reads them", () => {
  const changed = (rows, text) =>
    changedFamilies(recordingOf(HOUR, rows), healthy, configOf(text)).map(({ name }) => name);
  const wrong = calls(0, HOUR, { outcome: "wrong_answer" });
  expect(changed(calls(0, HOUR), CALLS)).toEqual([]);
  expect(changed(wrong, CALLS)).toEqual(["calls_total"]);
  expect(changed(wrong, "metrics: { n: { count: handler } }")).toEqual([]);
});
