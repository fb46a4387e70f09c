// The live backend's metrics pages, fed in virtual time, against the series that the virtual backend makes.
import { once } from "node:events";
import { get } from "node:http";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { HOUR, MINUTE } from "../../../src/base/duration.js";
import { EPOCH } from "../../../src/check/run/calendar.js";
import { measure } from "../../../src/model/metrics/measure.js";
import { formatSeries } from "../../../src/prometheus/promql/labels.js";
import { Store } from "../../../src/prometheus/promql/store.js";
import { parseSeries } from "../../../src/prometheus/scrape/exposition-line.js";
import { Pages } from "../../../src/real/live/pages.js";
import { listenOnLoopback } from "../../../src/real/stack/loopback.js";
import { VirtualTime } from "../../../src/record/clock.js";
import { loadSdks, play, warmUpTime } from "../../../src/record/play.js";
import { parseConfig } from "../../../src/setup/config/load.js";
import { loadScenarios } from "../../../src/setup/scenario/library.js";
import { planRuns } from "../../../src/setup/scenario/runs.js";
import { recorded } from "../../support/record.js";

const config = parseConfig({
  file: "firedrill.yaml",
  text: `
profiles: [reference, otel]
target: { job: desk, zone: a }
metrics:
  desk.calls: { count: handler, labels: { tool.name: $tool, job: 'a "b"\\n', status: { ok: success, else: error } }, zero: true }
  desk_checks_total: { count: check, labels: { from: $vantage, outcome: $outcome }, zero: true }
  desk_ok: { status: synthetic_ok }
  desk_running: { inflight: handler }
  desk_build: { constant: 7 }
  edge_ms: { time: edge, buckets: [50, 1000], target: { job: edge } }
`,
});

async function pagesAfter({ setup }, healthyRun, past, end) {
  const sdks = await loadSdks(setup.world);
  const pages = new Pages(healthyRun, config.metrics.families, config);
  const time = new VirtualTime(EPOCH - warmUpTime(setup.world));
  try {
    pages.continueFrom(past, EPOCH, time.awaitedClock);
    const { finish } = play(setup, time, EPOCH, sdks, pages);
    await time.runUntil(EPOCH + end);
    const shown = await read(pages);
    await time.runUntil(EPOCH + end + 5 * MINUTE);
    return { shown, recording: { ...finish(), duration: end } };
  } finally {
    time.restore();
  }
}

async function read(pages) {
  const { url, close } = await listenOnLoopback(pages.server());
  onTestFinished(close);
  const shown = {};
  for (const target of pages.targetsAt(url)) {
    const [reply] = await once(get(target.url), "response");
    shown[formatSeries({ __name__: "up", ...target.labels })] = Number(reply.statusCode === 200);
    for (const { name, labels, value } of (await text(reply)).split("\n").filter(Boolean).map(parseSeries))
      shown[formatSeries({ __name__: name, ...labels })] = value;
  }
  return shown;
}

it.each(["calls-time-out", "queue-growing", "rolling-restart", "traffic-surge", "monitor-dies"])(
  "shows what the model does in %s",
  async (name) => {
    const run = planRuns(loadScenarios([name]), config, 1).at(-1);
    const end = Math.ceil(run.plan.onset / MINUTE + 8) * MINUTE;
    const healthy = { plan: { disturbances: [] }, setup: { ...run.setup, duration: end } };
    const [{ healthy: healthyRun }] = await recorded([healthy]);
    const options = { epoch: EPOCH, phase: 0, past: () => HOUR };
    const past = new Store(measure({ ...healthyRun, duration: 0 }, healthyRun, config, options));
    const { shown, recording } = await pagesAfter(run, healthyRun, past, end);
    const modelled = measure(recording, healthyRun, config, options)
      .filter(({ times }) => times.at(-1) === EPOCH + end)
      .map(({ labels, values }) => [formatSeries(labels), values.at(-1)]);
    expect(modelled.length).toBeGreaterThan(50);
    const lines = (entries) => new Set(entries.map(([key, value]) => `${key} ${value.toPrecision(9)}`));
    const [live, model] = [lines(Object.entries(shown)), lines(modelled)];
    const only = (these, those) => [...these].filter((line) => !those.has(line)).slice(0, 5);
    expect(only(live, model)).toEqual(only(model, live));
  },
);
