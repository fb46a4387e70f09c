import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { check, configOf, every, MINUTE, measured, recordingOf, target } from "./recordings.js";

const HOUR = 60 * MINUTE;
const posts = (to) => every(500, 250, to, (end) => ({ layer: "http", end }));
const healthy = recordingOf(HOUR, posts(HOUR));
/** No agent gets through after ten minutes. */
const cutOff = recordingOf(HOUR, posts(10 * MINUTE));

function configWith(text, sample) {
  if (!sample) return configOf(text);
  const folder = mkdtempSync(join(tmpdir(), "sample-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "metrics.txt"), `${sample.join("\n")}\n`);
  return configOf(`sample: ${JSON.stringify(join(folder, "metrics.txt"))}\n${text}`);
}

/** How much the series that match grow in the ten minutes from `minute` on. */
function growth(series, pattern, minute = 20) {
  const matching = Object.entries(series).filter(([name]) => pattern.test(name));
  return matching.reduce((sum, [, { at }]) => sum + (at(minute + 10) ?? 0) - (at(minute) ?? 0), 0);
}

const web = (more = "") => `metrics: { web_total: { count: http, labels: { path: /mcp, code: $http_status }${more} } }`;
const sampleOf = (counts) => [
  "# TYPE web_total counter",
  ...Object.entries(counts).map(([path, count]) => `web_total{path="${path}",code="200"} ${count}`),
];

describe("health checks and scrapes", () => {
  test.each([
    ["12 a minute by default", web(), undefined, 120],
    ["the stated rate", `background: 18/m\n${web()}`, undefined, 180],
    ["none", `background: none\n${web()}`, undefined, 0],
    ["none in a family that leaves them out", web(", background: false"), undefined, 0],
    ["none where the sample has only calls", web(), { "/mcp": 900 }, 0],
    ["none for another MCP path", web(), { "/mcp": 900, "/mcp/": 900 }, 0],
    ["12 a minute if the user overrules the sample", web(", background: true"), { "/mcp": 900 }, 120],
    ["12 a minute where the sample's share is less", web(), { "/mcp": 900, "/healthz": 1 }, 120],
    ["12 a minute where the sample has no calls yet", web(), { "/mcp": 0, "/healthz": 50 }, 120],
    ["the sample's share where that is more", web(), { "/mcp": 100, "/healthz": 1000 }, 12_000],
    ["the stated rate before the sample's", `background: 1/m\n${web()}`, { "/mcp": 1, "/healthz": 1000 }, 10],
  ])("go on with no agent: %s", (_, text, counts, expected) => {
    const series = measured(cutOff, healthy, configWith(text, counts && sampleOf(counts)), { past: HOUR });
    expect(growth(series, /^web_total/)).toBe(expected);
    expect(growth(series, /^web_total.*path="\/healthz"/, -45)).toBe(expected);
  });

  test("keep the sample's labels and proportions", () => {
    const config = configWith(web(), sampleOf({ "/mcp": 1200, "/ping": 300, "/metrics": 100 }));
    const series = measured(healthy, healthy, config);
    expect([/"\/mcp"/, /"\/ping"/, /"\/metrics"/].map((path) => growth(series, path))).toEqual([1200, 300, 100]);
  });

  test("are not counted by our wrapper, at other layers, or as failures", () => {
    const config = configOf(`profiles: [reference]
metrics: { a_total: { count: edge }, b_total: { count: handler }, c_total: { count: http, when: failed } }`);
    expect(growth(measured(cutOff, healthy, config), /_total/)).toBe(0);
  });

  test("stop with the replica, and start again from 0", () => {
    const events = [target("server", "a", 5.5 * MINUTE, false), target("server", "a", 9.5 * MINUTE)];
    const series = measured(recordingOf(HOUR, [], events), healthy, configOf("metrics: { n_total: { count: http } }"));
    expect([7, 10, 11].map(series['n_total{instance="a", job="mcp-server"}'].at)).toEqual([undefined, 6, 18]);
  });

  test("fail on the readiness path alone while the replica isn't ready", () => {
    const unready = recordingOf(HOUR, [], [check(10 * MINUTE, { vantage: "a", ready: false })]);
    const config = configWith(web(), sampleOf({ "/mcp": 1000, "/healthz": 10, "/readyz": 10 }));
    const series = measured(unready, healthy, config);
    expect([/"503".*readyz/, /"200".*readyz/, /"200".*healthz/].map((one) => growth(series, one))).toEqual([60, 0, 60]);
  });

  test("don't take the place of calls in a shipped family, though the sample lists them first", () => {
    const name = "http_server_request_duration_seconds";
    const lines = (verb, route, count) => {
      const labels = `http_request_method="${verb}",http_route="${route}"`;
      const buckets = ["1", "+Inf"].map((le) => `${name}_bucket{${labels},le="${le}"} ${count}`);
      return [...buckets, `${name}_count{${labels}} ${count}`, `${name}_sum{${labels}} 1`];
    };
    const sample = [`# TYPE ${name} histogram`, ...lines("GET", "/health", 50), ...lines("POST", "/rpc", 100)];
    const series = measured(healthy, healthy, configWith("profiles: [otel]", sample));
    expect([/_count.*POST.*\/rpc/, /_count.*GET.*\/health/].map((one) => growth(series, one))).toEqual([1200, 600]);
  });
});

test("sampled streams keep their share of a histogram, and end with the agents' traffic", () => {
  const lines = (verb, fast, all, sum) => [
    `web_seconds_bucket{verb="${verb}",le="10"} ${fast}`,
    `web_seconds_bucket{verb="${verb}",le="+Inf"} ${all}`,
    `web_seconds_count{verb="${verb}"} ${all}`,
    `web_seconds_sum{verb="${verb}"} ${sum}`,
  ];
  const sample = ["# TYPE web_seconds histogram", ...lines("POST", 1000, 1000, 80), ...lines("GET", 0, 50, 6000)];
  const config = configWith("metrics: { web_seconds: { time: http, labels: { verb: $verb } } }", sample);
  const series = measured(healthy, healthy, config);
  expect(growth(series, /_count.*GET/)).toBeCloseTo(60);
  expect(growth(series, /_sum.*GET/)).toBeCloseTo(60 * 120);
  expect(growth(series, /_bucket.*le="10.*GET/)).toBe(0);
  expect(growth(measured(cutOff, healthy, config), /_count/)).toBe(0);
});

test("a sampled 499 shows that a family counts hang-ups", () => {
  const left = recordingOf(HOUR, [{ layer: "http", end: 25 * MINUTE, httpStatus: 499, ending: "hang_up" }]);
  const counted = (...more) =>
    growth(measured(left, healthy, configWith(web(), [...sampleOf({ "/mcp": 9 }), ...more])), /"499"/);
  expect([counted(), counted('web_total{path="/mcp",code="499"} 1')]).toEqual([0, 1]);
});

test("a target that leaves discovery has no `up`, where a stopped one has 0", () => {
  const upAfter = (more) => {
    const recording = recordingOf(HOUR, [], [{ ...target("server", "a", 5.5 * MINUTE, false), ...more }]);
    return [5, 6].map(measured(recording, healthy, configOf(web()))['up{instance="a", job="mcp-server"}'].at);
  };
  expect(upAfter({})).toEqual([1, 0]);
  expect(upAfter({ isRemoved: true })).toEqual([1, undefined]);
});

test("a recorded stream is counted at its head, and timed when it closes", () => {
  const stream = { layer: "http", verb: "GET", start: 15 * MINUTE };
  const rows = [
    { ...stream, ending: "head", end: 15 * MINUTE },
    { ...stream, ending: "close", end: 25 * MINUTE },
  ];
  const config = configOf("background: none\nmetrics: { n_total: { count: http }, web_seconds: { time: http } }");
  const series = measured(recordingOf(HOUR, rows), healthy, config);
  expect([10, 20].map((minute) => growth(series, /^n_total/, minute))).toEqual([1, 0]);
  expect([10, 20].map((minute) => growth(series, /^web_seconds_count/, minute))).toEqual([0, 1]);
  expect(growth(series, /^web_seconds_sum/)).toBe(600);
});
