import { measure } from "../../../src/model/metrics/measure.js";
import { formatSeries } from "../../../src/prometheus/promql/labels.js";
import { parseConfig } from "../../../src/setup/config/load.js";

export const MINUTE = 60_000;
export const EPOCH = 1_800_000_000_000;

export const KIND = {
  layer: "handler",
  actor: "agent",
  method: "tools/call",
  tool: "search",
  outcome: "ok",
  verb: "POST",
  httpStatus: 200,
  errorCode: 0,
  protocol: "2025-11-25",
  transport: "http",
  replica: "a",
  dependency: "",
  client: "",
  workflow: "",
};

export const target = (exporter, instance, at = -1000, up = true) => ({ type: "target", exporter, instance, at, up });

export const check = (at, changes = {}) => ({
  type: "check",
  at,
  startedAt: at - 100,
  vantage: "edge",
  outcome: "ok",
  live: true,
  ready: true,
  contract_ok: true,
  synthetic_ok: true,
  protocol: "2025-11-25",
  tools_digest: null,
  findings: [],
  ...changes,
});

/** `make(at)` at each `step` in [from, to). */
export const every = (step, from, to, make) =>
  Array.from({ length: Math.ceil((to - from) / step) }, (_, i) => make(from + i * step));

/** A row is a kind's fields, with `end` and perhaps `took` or `start`, `weight` and `bytes`. */
export function recordingOf(duration, rows = [], events = []) {
  const sorted = rows.toSorted((a, b) => a.end - b.end || 0);
  const kinds = new Map();
  const kind = Uint16Array.from(sorted, ({ end, start, took, weight, bytes, ...fields }) => {
    const key = JSON.stringify({ ...KIND, ...fields });
    if (!kinds.has(key)) kinds.set(key, kinds.size);
    return kinds.get(key);
  });
  return {
    server: "shop",
    environment: "production",
    duration,
    exchanges: {
      kinds: [...kinds.keys()].map((key) => JSON.parse(key)),
      kind,
      start: Float64Array.from(sorted, ({ end, start, took = 80 }) => start ?? end - took),
      end: Float64Array.from(sorted, ({ end }) => end),
      responseBytes: Uint32Array.from(sorted, ({ bytes = 100 }) => bytes),
      weight: Uint32Array.from(sorted, ({ weight = 1 }) => weight),
    },
    events: [target("server", "a"), target("monitor", "edge"), target("agent", "bot"), ...events].sort(
      (a, b) => a.at - b.at,
    ),
    touched: [],
  };
}

export const configOf = (text = "") =>
  parseConfig({ file: "firedrill.yaml", text: text || "format: 1" }, { rules: ["rules.yml"] });

/** The series by their printed name. `at(minute)` is the sample at that time. */
export function measured(recording, healthy, config, { past = 0, phase = 0 } = {}) {
  const pastOf = typeof past === "function" ? past : () => past;
  const all = measure(recording, healthy, config, { epoch: EPOCH, phase, past: pastOf });
  const at = (series) => (minute) => series.values[series.times.indexOf(EPOCH + phase + minute * MINUTE)];
  return Object.fromEntries(all.map((series) => [formatSeries(series.labels), { ...series, at: at(series) }]));
}
