import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { activeAlerts, loadedRules } from "../../../src/prometheus/api/prometheus.js";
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

test("the rules are read to their last page, and pages without end are refused", async () => {
  let last = 2;
  const asked = [];
  const server = await listenOnLoopback(
    createServer((request, response) => {
      const query = Object.fromEntries(new URL(request.url, "http://host").searchParams);
      const page = Number(query.group_next_token ?? 0);
      asked.push(query);
      const groups = [{ interval: 1, rules: [{ type: "alerting", name: `Rule${page}`, query: "up" }] }];
      response.end(JSON.stringify({ data: { groups, groupNextToken: page === last ? "" : String(page + 1) } }));
    }),
  );
  onTestFinished(() => void server.close());
  expect((await loadedRules({ url: server.url })).map(({ name }) => name)).toEqual(["Rule0", "Rule1", "Rule2"]);
  expect(asked[1]).toEqual({ group_limit: "1", group_next_token: "1" });
  last = -1;
  await expect(loadedRules({ url: server.url })).rejects.toThrow("more than 1000 pages");
});
