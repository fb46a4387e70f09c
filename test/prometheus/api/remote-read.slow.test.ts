import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { querySamples } from "../../../src/prometheus/api/history.js";
import { remoteRead } from "../../../src/prometheus/api/remote-read.js";
import { SampleBuffer } from "../../../src/prometheus/api/sample-buffer.js";
import { matcher } from "../../../src/prometheus/promql/matchers.js";
import { fill, STALE, startPrometheus } from "../../real/backtest/stores.js";
import { folderWith } from "../../support/cli.js";
import { has, tool } from "../../support/needs.js";

const START = Date.UTC(2026, 0, 1);
const STEP = 7;
const value = fc.oneof(
  fc.double(),
  fc.integer(),
  fc.float(),
  fc.constantFrom(0, 1, 1, Number.NaN, Infinity, -Infinity, STALE),
);
/** In steps. They reach each width in which a chunk writes a time. */
const pause = fc.oneof({ weight: 60, arbitrary: fc.integer({ min: 1, max: 9 }) }, fc.constantFrom(1200, 9400, 75_000));

describe.skipIf(!has.tools).each([2, 3])("raw samples from Prometheus %i", (major) => {
  test("are those that were written, by remote read with their markers, and by a query without", async () => {
    const { url, stop } = await startPrometheus(
      tool("prometheus", major),
      folderWith({ "prometheus.yml": "global: {}" }),
    );
    onTestFinished(stop);
    const written = fc
      .sample(fc.array(fc.tuple(pause, value), { minLength: 400, maxLength: 500 }), { seed: major, numRuns: 8 })
      .map((pairs) => {
        const samples = new Map();
        let time = START;
        for (const [steps, value] of pairs) {
          time += steps * STEP;
          samples.set(time, value);
        }
        return samples;
      });
    const series = written.map((samples, n) => ({
      labels: { __name__: "x", n: `é${n}` },
      at: (time) => samples.get(time),
    }));
    const period = { from: START + 100 * STEP, to: START + 200_000 * STEP };
    await fill(url, series, { from: START, to: period.to + 1000 * STEP, step: STEP });

    const expected = written.map((samples, n) => {
      const inside = [...samples].filter(([time]) => time > period.from && time <= period.to);
      const floats = inside.filter(([, value]) => value !== STALE);
      return {
        labels: series[n].labels,
        times: Float64Array.from(floats, ([time]) => time),
        values: Float64Array.from(floats, ([, value]) => value),
        staleAt: inside.filter(([, value]) => value === STALE).map(([time]) => time),
      };
    });
    const ask = [{ url }, [matcher("__name__", "=", "x")]];
    expect(await remoteRead(...ask, new SampleBuffer(period))).toEqual(expected);
    const { data } = await querySamples(...ask, new SampleBuffer(period));
    expect(data).toEqual(expected.map((one) => ({ ...one, staleAt: [] })));
  });
});
