import { expect, it, onTestFinished } from "vitest";
import { loadRouting } from "../../../src/prometheus/routing/load.js";
import { alertmanagerConfig } from "../../../src/real/stack/configs.js";
import { listenOnLoopback } from "../../../src/real/stack/loopback.js";
import { createPager } from "../../../src/real/stack/pager.js";

it("hears only well-formed webhooks that have the token", async () => {
  const heard = [];
  const { url, close } = await listenOnLoopback(createPager((one) => heard.push(one), "right"));
  onTestFinished(close);
  const post = async (token, body) =>
    (await fetch(url, { method: "POST", headers: { authorization: `Bearer ${token}` }, body })).status;
  const message = JSON.stringify({ receiver: "on\\.call", alerts: [{ status: "firing", labels: { alertname: "A" } }] });
  expect([await post("wrong", message), await post("right", "{}"), await post("right", message)]).toEqual([
    401, 400, 200,
  ]);
  expect(heard).toMatchObject([{ receiver: "on.call", status: "firing", labels: { alertname: "A" }, delivered: true }]);
});

it("gives Alertmanager no address or secret but the pager's", () => {
  const routing = loadRouting("test/fixtures/live/alertmanager.yml");
  const given = JSON.stringify(alertmanagerConfig(routing, "http://pager.example"));
  expect(JSON.stringify(routing.raw)).toContain("127.0.0.1:9");
  expect(given).not.toMatch(/127\.0\.0\.1|not-a-key|example\.com|\.tmpl/);
  expect(given.match(/\w+_configs/g)).toEqual(Array(routing.receivers.size).fill("webhook_configs"));
});
