// A real Prometheus and Alertmanager, at a pace that makes Prometheus's delay between resends stand for its minute.

import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { MINUTE, SECOND } from "../../../src/base/duration.js";
import { route } from "../../../src/prometheus/routing/dispatch.js";
import { listenOnLoopback } from "../../../src/real/stack/loopback.js";
import { createPager } from "../../../src/real/stack/pager.js";
import { programsIn } from "../../../src/real/stack/programs.js";
import { RESEND_DELAY, startStack } from "../../../src/real/stack/stack.js";
import { has, tool } from "../../support/needs.js";
import { ruleSetOf } from "../rules/support.js";
import { alertInterval, hook, load } from "./support.js";

const SCALE = MINUTE / RESEND_DELAY;

const routing = (tick) =>
  load({
    route: { receiver: "a", group_by: ["alertname"], group_wait: `${tick}ms`, group_interval: `${tick}ms` },
    inhibit_rules: [{ source_match: { alertname: "Cause" }, target_match: { alertname: "Symptom" } }],
    receivers: [hook("a")],
  });

describe.skipIf(!has.tools)("an alert that resolved while it was inhibited", () => {
  it("is told as resolved once Prometheus sends it again, and so pages when it comes back", async () => {
    const gauges = { symptom: 0, cause: 0 };
    const heard = [];
    const target = await listenOnLoopback(
      createServer((_, response) =>
        response
          .setHeader("content-type", "text/plain; version=0.0.4")
          .end(`symptom ${gauges.symptom}\ncause ${gauges.cause}\n`),
      ),
    );
    const pager = await listenOnLoopback(createPager((one) => heard.push(one)));
    for (const server of [target, pager]) onTestFinished(() => void server.close());
    const rules = ["Symptom", "Cause"].map((alert) => ({ alert, expr: `${alert.toLowerCase()} == 1` }));
    const stack = await startStack(programsIn(tool("")), {
      ruleSet: ruleSetOf([{ name: "g", rules }]),
      intervals: { scrape: SECOND, evaluation: SECOND },
      targets: [{ url: `${target.url}/metrics`, labels: { job: "j" } }],
      routing: routing(500),
      pagerUrl: pager.url,
    });
    onTestFinished(stack.stop);

    const start = Date.now();
    const now = () => (Date.now() - start) * SCALE;
    const of = (name) => heard.filter(({ labels }) => labels.alertname === name).map(({ status }) => status);
    const until = (isDone) => expect.poll(isDone, { timeout: MINUTE, interval: 100 }).toBe(true);
    const set = async (gauge, value, isDone) => {
      gauges[gauge] = value;
      await until(isDone);
      return now();
    };
    const isHeld = async () =>
      (await (await fetch(`${stack.alertmanagerUrl}/api/v2/alerts`)).text()).includes("Symptom");
    const fired = await set("symptom", 1, () => of("Symptom").length === 1);
    const caused = await set("cause", 1, () => of("Cause").length === 1);
    const ended = await set("symptom", 0, async () => !(await isHeld()));
    await sleep(2 * SECOND);
    const whileInhibited = of("Symptom");
    const cured = await set("cause", 0, () => of("Cause").length === 2);
    await until(() => of("Symptom").length === 2);
    await sleep(2 * SECOND);
    const again = await set("symptom", 1, () => of("Symptom").length === 3);

    // Ours is given time for one resend after the cause has gone, however late the machine was.
    const back = Math.max(again, cured + 2 * MINUTE);
    const alerts = [
      alertInterval({ alertname: "Symptom" }, fired, ended),
      alertInterval({ alertname: "Cause" }, caused, cured),
      alertInterval({ alertname: "Symptom" }, back),
    ];
    const ours = route(routing(500), alerts, back + MINUTE).filter(({ alertIndex }) => alertIndex !== 1);
    expect(whileInhibited).toEqual(["firing"]);
    expect(ours.map(({ status }) => status)).toEqual(of("Symptom"));
    expect(ours[1].at).toBeGreaterThanOrEqual(cured);
  });
});
