import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { activeAlerts } from "../../../src/prometheus/api/prometheus.js";
import { listenOnLoopback } from "../../../src/real/stack/loopback.js";

async function alertsIn(data) {
  const server = await listenOnLoopback(createServer((_, response) => response.end(JSON.stringify({ data }))));
  onTestFinished(() => void server.close());
  return activeAlerts({ url: server.url });
}

test("alerts are read from Prometheus and from Thanos Ruler, and an answer with neither key is refused", async () => {
  const alert = { labels: { alertname: "Down" }, annotations: {}, state: "firing" };
  expect(await alertsIn({ alerts: [alert] })).toEqual([alert]);
  expect(await alertsIn({ Alerts: [alert] })).toEqual([alert]);
  await expect(alertsIn({})).rejects.toThrow("other than this API");
});
