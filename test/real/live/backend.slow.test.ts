// These take about a minute of real time each, so they run side by side.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, it } from "vitest";
import { loadConfig } from "../../../src/setup/config/load.js";
import { ROOT } from "../../support/cli.js";
import { has } from "../../support/needs.js";
import { boundAddresses, containerService, LOOPBACK, onPath, sandbox, until } from "./sandbox.js";

const FIXTURE = "test/fixtures/live";
const LIVE = ["--backend", "live"];
const { intervals } = loadConfig({ config: join(ROOT, FIXTURE, "firedrill.yaml") });
/** In seconds: an event waits for a probe, a scrape and an evaluation, each at a phase that Prometheus or we pick. */
const PHASES = (intervals.probe + intervals.scrape + intervals.evaluation) / 1000;
/** A busy machine only makes things late. Past this much the run itself says that it was unsound, and is played again. */
const STALL = intervals.evaluation / 1000;

/** Points every address in the fixture's configs at a listener, and gives the number of connections to it so far. */
async function tripwire({ onTestFinished }, { folder }) {
  let connections = 0;
  const server = createServer((socket) => socket.destroy(void connections++)).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const address = `127.0.0.1:${server.address().port}`;
  for (const file of ["alertmanager.yml", "prometheus.yml"].map((name) => join(folder, name)))
    writeFileSync(file, readFileSync(file, "utf8").replaceAll("127.0.0.1:9", address));
  return { env: { HTTP_PROXY: `http://${address}`, http_proxy: `http://${address}` }, connections: () => connections };
}

/** All but the times, and the times. What was firing before the start counts from the start. */
function summaryOf({ alerts, notifications, name, status, statuses, outcomes, verdict }) {
  const moments = [
    ...alerts.flatMap(({ labels, firedAt, resolvedAt }) => [
      { what: { alert: labels.alertname, state: "fired", labels }, at: firedAt },
      ...(resolvedAt === undefined ? [] : [{ what: { alert: labels.alertname, state: "ended" }, at: resolvedAt }]),
    ]),
    ...notifications.map(({ at, status, ...what }) => ({ what: { ...what, state: `told ${status}` }, at })),
  ].sort(({ what: a }, { what: b }) => `${a.alert} ${a.state}`.localeCompare(`${b.alert} ${b.state}`));
  // On the real clock, a call may or may not fall between a tool's removal and the agent's next listing.
  const sure = outcomes.filter((outcome) => name !== "removed" || outcome !== "unknown_tool");
  return {
    facts: { name, status, statuses, outcomes: sure, verdict, moments: moments.map(({ what }) => what) },
    times: moments.map(({ at }) => Math.max(0, at)),
  };
}

function expectAgreement({ expect }, live, virtual) {
  expect(virtual.code, virtual.stderr).toBe(0);
  expect(live.report?.scenarios, live.stderr).toHaveLength(virtual.report.scenarios.length);
  live.report.scenarios.forEach((scenario, index) => {
    const [real, model] = [scenario, virtual.report.scenarios[index]].map(summaryOf);
    expect(real.facts, JSON.stringify(scenario.expectations)).toEqual(model.facts);
    real.times.forEach((at, i) => {
      const what = `${scenario.name}: ${JSON.stringify(real.facts.moments[i])} at ${at}, and ${model.times[i]}`;
      expect(at, what).toBeGreaterThanOrEqual(model.times[i] - PHASES);
      expect(at, what).toBeLessThanOrEqual(model.times[i] + PHASES + STALL);
    });
  });
  expect(live.report.rules).toEqual(virtual.report.rules);
  expect(live.code).toBe(0);
}

describe.concurrent("the live backend", { timeout: 900_000 }, () => {
  it.skipIf(!has.tools).for([2, 3])(
    "agrees with the virtual one on Prometheus %i, and contacts nobody",
    async (major, context) => {
      const { expect } = context;
      const box = sandbox(context, FIXTURE);
      const wire = await tripwire(context, box);
      const virtual = await box.start(["scenarios", "--prometheus", String(major)]).done;
      const live = await box.played(["scenarios", ...LIVE], { ...onPath(major), ...wire.env });
      expect(wire.connections(), "connections to the addresses in the user's configs").toBe(0);
      expectAgreement(context, live, virtual);
      expect(live.report.notes[0]).toContain(`Prometheus ${major}.`);
      const told = live.report.scenarios.flatMap(({ notifications }) => notifications.map(({ receiver }) => receiver));
      expect(new Set(told)).toEqual(new Set(["service-page", "service-ticket", "workflow-page", "no.body"]));
      expect([box.processes(), box.files()]).toEqual([[], []]);
    },
  );

  it.skipIf(!has.containers)(
    "runs in containers where PATH has no programs, and leaves none, even after Ctrl-C",
    async (context) => {
      const { expect } = context;
      const { env, containers } = await containerService(context);
      const box = sandbox(context, FIXTURE);
      const wire = await tripwire(context, box);
      const interrupted = box.start(["scenarios/quiet.yaml", ...LIVE], env);
      const bound = await until(async () => {
        const addresses = boundAddresses(await containers());
        return (addresses.length > 0 || interrupted.child.exitCode !== null) && addresses;
      });
      expect(new Set(bound)).toEqual(new Set([LOOPBACK]));
      interrupted.child.kill("SIGINT");
      expect((await interrupted.done).signal).toBe("SIGINT");
      expect([await containers(), box.files()]).toEqual([[], []]);

      const [live, virtual] = await Promise.all(
        [LIVE, []].map((more) => box.played(["scenarios/burn.yaml", ...more], env)),
      );
      expectAgreement(context, live, virtual);
      expect(live.report.notes[0]).toContain("in a container");
      expect([await containers(), box.files(), wire.connections()]).toEqual([[], [], 0]);
    },
  );

  it.skipIf(!has.tools)("shows which faults the real blackbox_exporter misses", async (context) => {
    const { expect } = context;
    const box = sandbox(context, "examples/blackbox");
    const { code, report, stderr } = await box.played(["scenarios", ...LIVE], onPath(3));
    const seenBy = ({ alerts }) => alerts.map(({ labels }) => labels.instance).sort();
    expect(
      report?.scenarios?.map((one) => [one.name, one.status, seenBy(one)]),
      stderr,
    ).toEqual([
      ["calls-fail", "fail", []],
      ["database-hangs", "fail", []],
      ["healthy", "pass", []],
      ["server-stops", "pass", ["handshake", "health"]],
      ["tokens-expire", "pass", ["handshake"]],
      ["tool-vanishes", "fail", []],
    ]);
    // So they were missed by checks that ran and succeeded. On a busy machine one check can time out, in one of the runs.
    const missed = report.scenarios
      .filter(({ status }) => status === "fail")
      .map(({ expectations }) => expectations[0]);
    const reasons = missed.map(({ message, details }) => `${message}; ${details[0].message}`);
    const UNMOVED = /no metric differs from a healthy run|probe_success.* stayed at 1/;
    expect(reasons.filter((reason) => !UNMOVED.test(reason) && !/HttpCheckFailing.* was pending/.test(reason))).toEqual(
      [],
    );
    expect(reasons).toContainEqual(expect.stringMatching(UNMOVED));
    expect([code, box.processes(), box.files()]).toEqual([1, [], []]);
  });

  it.skipIf(!has.tools)("calls a quiet run unknown if Alertmanager died in it", async (context) => {
    const box = sandbox(context, "examples/blackbox");
    const { child, done } = box.start(["scenarios/healthy.yaml", ...LIVE], onPath(3));
    const running = (pattern) => box.processes().find(({ name }) => pattern.test(name));
    // Again and again, since a slow start is tried anew.
    await until(() => {
      if (running(/^prometheus$/) && running(/^alertmanager/)) process.kill(running(/^alertmanager/).pid, "SIGKILL");
      return child.exitCode !== null;
    });
    const { code, report } = await done;
    context
      .expect([code, report.scenarios[0].expectations[0].message])
      .toEqual([3, context.expect.stringMatching(/was gone/)]);
  });

  it.skipIf(!has.tools).for(["SIGINT", "SIGTERM"])(
    "binds to loopback alone, and leaves nothing after %s",
    async (signal, context) => {
      const { expect } = context;
      const box = sandbox(context, "examples/blackbox");
      const { child, done } = box.start(["scenarios/healthy.yaml", ...LIVE], onPath(3));
      // Prometheus, Alertmanager, the pager, the metrics, and two exporters with a front of the fake for each.
      const listeners = Array(8).fill(LOOPBACK);
      // In one look, since a slow start is tried anew.
      const seen = await until(() => {
        const [files, addresses] = [box.files().length, boundAddresses(box.processes())];
        return (addresses.length >= listeners.length || child.exitCode !== null) && { files, addresses };
      });
      expect(seen).toEqual({ files: 1, addresses: listeners });
      child.kill(signal);
      expect((await done).signal).toBe(signal);
      expect([box.processes(), box.files()]).toEqual([[], []]);
    },
  );
});
