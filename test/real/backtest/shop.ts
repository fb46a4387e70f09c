// Ten days of a shop's history, in a real Prometheus. The tests look at the last seven.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { tool } from "../../support/needs.js";
import { fill, NATIVE, STALE, startPrometheus } from "./stores.js";

export const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
/** Monday to Monday. */
export const [SINCE, UNTIL] = [Date.UTC(2026, 2, 9), Date.UTC(2026, 2, 16)];
export const BEGINS = SINCE - 3 * DAY;
export const iso = (time) => new Date(time).toISOString().replace(".000", "");
const during = (time, from, length) => time >= from && time < from + length;

/** On Tuesday afternoon most calls fail for 40 minutes. Each night a fifth do, for ten. */
export const OUTAGE = SINCE + DAY + 14 * HOUR;
const errorShare = (time) =>
  during(time, OUTAGE, 40 * MINUTE) ? 0.8 : during(time % DAY, 3 * HOUR, 10 * MINUTE) ? 0.2 : 0;
/** Prometheus was down for two hours, before the week. */
export const HOLE = SINCE - DAY - 12 * HOUR;
/** On Saturday the batch job left service discovery for an hour. */
export const REMOVED = SINCE + 5 * DAY + 12 * HOUR;

/** On Wednesday a release renamed a metric, a label and a job. */
export const RENAMED = SINCE + 2 * DAY;
const before = (time) => (time < RENAMED ? 1 : undefined);
const after = (time) => (time < RENAMED ? undefined : 1);

function seriesOf(job, list) {
  return list.map(([__name__, labels, at]) => ({
    labels: { __name__, job, instance: `${job}-1`, ...labels },
    at: (time) => {
      if (job === "batch" && during(time, REMOVED, HOUR)) return time === REMOVED ? STALE : undefined;
      return during(time, HOLE, 2 * HOUR) ? undefined : at(time);
    },
  }));
}

function counter(gain) {
  let total = 0;
  return (time) => (total += gain(time));
}

export async function startShop() {
  const cwd = mkdtempSync(join(tmpdir(), "firedrill-test-"));
  writeFileSync(join(cwd, "prometheus.yml"), "global: { evaluation_interval: 1m, external_labels: { region: eu } }");
  const prometheus = await startPrometheus(tool("prometheus"), cwd, "--enable-feature=native-histograms");
  const series = [
    ...seriesOf("shop", [
      ["up", {}, () => 1],
      ["calls_total", { status: "ok" }, counter((time) => 100 * (1 - errorShare(time)))],
      ["calls_total", { status: "error" }, counter((time) => 100 * errorShare(time))],
      // On Thursday it is high for five minutes in every twenty, for two hours.
      [
        "queue_depth",
        {},
        (time) => (during(time, SINCE + 3 * DAY, 2 * HOUR) && time % (20 * MINUTE) < 5 * MINUTE ? 50 : 1),
      ],
      ["disk_full", {}, (time) => Number(time > SINCE - DAY && time < SINCE + HOUR)],
      ["young", {}, (time) => (time > SINCE + 5 * DAY ? 0 : undefined)],
      ["old_lag", {}, before],
      ["new_lag", {}, after],
      ["waiting", { queue: "mail" }, before],
      ["waiting", { topic: "mail" }, after],
      ["heap", {}, () => 1],
      ["paused", {}, (time) => (during(time, RENAMED, DAY) ? undefined : 1)],
      // Only failures have this label, and a restart forgot them.
      ["sent_total", {}, () => 1],
      ["sent_total", { error: "timeout" }, before],
      ["backup_ok", {}, (time) => (time % DAY === 0 ? 1 : undefined)],
      ["native_seconds", {}, (time) => (time > UNTIL - DAY ? NATIVE : undefined)],
      [
        "probe_success",
        { target: "https://user:hunter2-hunter2@shop.example/<b>|" },
        (time) => Number(!during(time, OUTAGE, HOUR)),
      ],
      // What rules of an earlier day recorded.
      ["job:errors:ratio", { instance: "" }, () => 1],
    ]),
    ...seriesOf("batch", [
      ["up", {}, () => 1],
      ["heap", {}, before],
    ]),
    ...seriesOf(
      "legacy",
      ["up", "heap"].map((name) => [name, {}, (time) => (time === RENAMED ? STALE : before(time))]),
    ),
  ];
  await fill(prometheus.url, series, { from: BEGINS, to: UNTIL + MINUTE, step: MINUTE });
  const stop = () => {
    prometheus.stop();
    rmSync(cwd, { recursive: true, force: true, maxRetries: 5 });
  };
  return { url: prometheus.url, stop };
}
