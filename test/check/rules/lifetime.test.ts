import { join } from "node:path";
import { expect, test } from "vitest";
import { loadMonitoring } from "../../../src/check/run/monitoring.js";
import { loadConfig } from "../../../src/setup/config/load.js";
import { folderWith, ROOT } from "../../support/cli.js";

const HOUR = 3_600_000;
const uptimeFor = (config) => loadMonitoring(loadConfig({ config }), []).shortestUptime;

test.each([
  ["sum(calls_total) > 100", HOUR],
  ["count(calls_total > 100) > 0", HOUR],
  ["max_over_time(calls_total[3h]) > 100", 3 * HOUR],
  ["rate(calls_total[1d]) > 0 and on () retries_total > 5", HOUR],
  ["sum(rate(calls_total[5m])) > 100", undefined],
  ["rate(sum(calls_total)[5m:1m]) > 100", undefined],
  ["absent(calls_total) or count(calls_total) < 2", undefined],
  ["up == 0 unless on () calls_total", undefined],
  ["calls_total and on () up == 0", HOUR],
  ["up == 0 or queue_depth > 5", undefined],
])("%s is also tried at an uptime of %s ms", (expr, uptime) => {
  const folder = folderWith({
    "firedrill.yaml": "rules: rules.yml\nsample: metrics.txt\nmetrics: { calls_total: { count: handler } }\n",
    "metrics.txt": "calls_total 5\nretries_total 1\nqueue_depth 0\n",
    "rules.yml": JSON.stringify({ groups: [{ name: "g", rules: [{ alert: "A", expr }] }] }),
  });
  expect(uptimeFor(join(folder, "firedrill.yaml"))).toBe(uptime);
});

test("the reference rules don't depend on uptime", () => {
  expect(uptimeFor(join(ROOT, "monitoring/firedrill.yaml"))).toBeUndefined();
});
