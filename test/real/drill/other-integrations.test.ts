import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadRouting } from "../../../src/prometheus/routing/load.js";
import {
  awaitOtherIntegrations,
  readRequestCounts,
  whyCopyIsNoProof,
} from "../../../src/real/drill/other-integrations.js";
import { listenOnLoopback } from "../../../src/real/stack/loopback.js";
import { createPager } from "../../../src/real/stack/pager.js";

vi.mock("node:timers/promises", () => ({ setTimeout: async () => {} }));

const ROUTES = `route: { receiver: oncall }
receivers: [{ name: oncall, webhook_configs: [{ url: "http://drill.example" }, { url: "http://pager.example" }] }]`;

// Where the pager is a webhook too, one count holds its answers and the drill's own.
test.for([
  ["two copies in one millisecond", 0, 0, "integrations_unanswered"],
  ["a copy that comes after the drill's end", 1, 0, "integrations_unanswered"],
  ["a late copy beside an answer", 1, 1, undefined],
])("%s is not taken for the pager's answer", async ([, late, answers, expected]) => {
  const heard = [];
  let requests = 0;
  const pager = await listenOnLoopback(createPager((one) => heard.push(one)));
  const metrics = await listenOnLoopback(
    createServer((_, response) =>
      response.end(`alertmanager_notification_requests_total{integration="webhook"} ${requests}\n`),
    ),
  );
  const now = vi.spyOn(Date, "now").mockReturnValue(1000);
  onTestFinished(async () => {
    now.mockRestore();
    await Promise.all([pager.close(), metrics.close()]);
  });
  const sendCopy = async () => {
    const alerts = ["A", "B"].map((alertname) => ({ status: "firing", labels: { alertname } }));
    await fetch(pager.url, { method: "POST", body: JSON.stringify({ receiver: "oncall", alerts }) });
    requests++;
  };
  const preflight = {
    routing: loadRouting({ file: "alertmanager.yml", text: ROUTES }),
    options: { alertmanager: { url: metrics.url }, webhook: {}, upTo: "receiver" },
  };

  const before = await readRequestCounts(preflight);
  await sendCopy();
  if (!late) await sendCopy();
  const evidence = { heard: [...heard] };
  now.mockReturnValue(2000);
  if (late) await sendCopy();
  requests += answers;
  await awaitOtherIntegrations(preflight, evidence, before, heard);
  expect(whyCopyIsNoProof(preflight, evidence, "oncall")?.kind).toBe(expected);
});

test.for([
  ["another alert", "B", "integrations_unanswered"],
  ["the same alert", "A", undefined],
])("one answer from the pager, where a second message tells of %s", ([, second, expected]) => {
  const routes = ROUTES.replace(', { url: "http://pager.example" }]', "], pagerduty_configs: [{ routing_key: k }]");
  const preflight = { routing: loadRouting({ file: "alertmanager.yml", text: routes }), options: { upTo: "receiver" } };
  const heard = ["A", second].map((alertname, message) => ({
    receiver: "oncall",
    status: "firing",
    labels: { alertname },
    message,
  }));
  const counted = (value) => ({ all: [{ labels: { integration: "pagerduty" }, value }], failed: [] });
  const evidence = { heard, requestCounts: { before: counted(0), after: counted(1), copies: heard } };
  expect(whyCopyIsNoProof(preflight, evidence, "oncall")?.kind).toBe(expected);
});
