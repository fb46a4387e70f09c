import fc from "fast-check";
import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { expect, test } from "vitest";
import { formatSeries } from "../../../src/prometheus/promql/labels.js";
import { parseExposition } from "../../../src/prometheus/scrape/exposition.js";
import { configOf, MINUTE, measured, recordingOf, target } from "./recordings.js";

const config = configOf(`
prometheus: { version: 2 }
metrics:
  calls_total: { count: handler, labels: { tool: $tool, status: { ok: success, else: error } } }
  errors_total: { count: handler, when: failed }
  took_seconds: { time: handler, buckets: [0.25, 30], labels: { tool: $tool } }
  running: { inflight: handler, labels: { tool: $tool } }`);

/** The same metrics, as a team would write them. */
function startServer() {
  const registry = new Registry();
  const named = (name, ...labelNames) => ({ name, help: name, labelNames, registers: [registry] });
  const calls = new Counter(named("calls_total", "tool", "status"));
  const errors = new Counter(named("errors_total"));
  const took = new Histogram({ ...named("took_seconds", "tool"), buckets: [0.25, 30] });
  const running = new Gauge(named("running", "tool"));
  const begin = ({ tool, outcome, start, end }) => {
    running.inc({ tool });
    return () => {
      running.dec({ tool });
      calls.inc({ tool, status: outcome === "ok" ? "success" : "error" });
      if (outcome !== "ok") errors.inc();
      took.observe({ tool }, (end - start) / 1000);
    };
  };
  return { registry, begin };
}

// Quarters of a second add up exactly, and the lags keep a restart from falling on a call's start or end.
const moment = fc.integer({ min: 1, max: 2400 }).map((quarters) => quarters * 250);
const call = fc
  .record({
    start: moment,
    took: fc.constantFrom(250, 5000, 90_000),
    tool: fc.constantFrom("a", "b"),
    outcome: fc.constantFrom("ok", "timeout"),
  })
  .map(({ took, ...rest }) => ({ ...rest, end: rest.start + took }));

test("each scrape holds what prom-client shows for the same calls and restarts", async () => {
  const agrees = fc.asyncProperty(
    fc.array(call, { maxLength: 30 }),
    fc.uniqueArray(moment, { maxLength: 3 }),
    async (all, moments) => {
      const restarts = moments.map((at) => at + 1);
      const calls = all.filter(({ start, end }) => !restarts.some((at) => start < at && at < end));
      const events = restarts.flatMap((at) => [target("server", "a", at, false), target("server", "a", at + 1)]);
      const ours = Object.entries(measured(recordingOf(12 * MINUTE, calls, events), recordingOf(30 * MINUTE), config));

      let server = startServer();
      const finish = new Map();
      const compare = async (minute) => {
        const real = [...parseExposition({ file: "", text: await server.registry.metrics() }).values()]
          .flatMap(({ series }) => series)
          .map(({ name, labels, value }) => [
            formatSeries({ __name__: name, ...labels, instance: "a", job: "mcp-server" }),
            value,
          ]);
        const made = ours
          .map(([name, { at }]) => [name, at(minute)])
          .filter(([name, value]) => value !== undefined && !name.startsWith("up"));
        expect(Object.fromEntries(made)).toEqual(Object.fromEntries(real));
      };
      const steps = [
        ...calls.flatMap((one) => [
          [one.start, () => finish.set(one, server.begin(one))],
          [one.end, () => finish.get(one)()],
        ]),
        ...restarts.map((at) => [at, () => (server = startServer())]),
        ...Array.from({ length: 13 }, (_, minute) => [minute * MINUTE, () => compare(minute)]),
      ];
      for (const [, step] of steps.sort(([a], [b]) => a - b)) await step();
    },
  );
  await fc.assert(agrees, { seed: 1, numRuns: 60 });
});
