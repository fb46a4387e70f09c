// Game days on the lab's SDK 1.x server, with only its own metrics, under a real Prometheus and Alertmanager.
import { beforeAll, describe, test } from "vitest";
import { silences } from "../../src/prometheus/api/alertmanager.js";
import { atEnd, command } from "../real/drill/support.js";
import { has } from "../support/needs.js";
import { startStaging } from "./staging.js";

/** The server's metrics see nothing of the last two, so those are given up on early. */
const DAY = {
  "expired-credentials": "pass",
  "dependency-timeout": "pass",
  "session-affinity-lost": "pass",
  "required-tool-removed": "fail",
  "schema-violating-output": "fail",
};
const config = {
  page: { within: "1m" },
  expect: { "required-tool-removed": { within: "9s" }, "schema-violating-output": { within: "9s" } },
  drill: { scenarios: Object.keys(DAY), lead: "2s" },
};

describe.skipIf(!has.tools).concurrent("a game day", { timeout: 400_000 }, () => {
  let staging = {};
  beforeAll(async () => {
    staging = await startStaging(process.env.FIREDRILL_TOOLS, 2, { interval: 1, window: "6s", hold: "2s", config });
    atEnd(staging.stop);
  });

  test("of five needs no option, and each verdict is that of `run`", async ({ expect }) => {
    const { code, json, stderr } = await command(["drill", "--yes", "--json"], staging.servers[0]).done;
    const verdicts = (of) => Object.fromEntries(json.scenarios.map((result) => [result.name, of(result)]));
    expect(
      verdicts(({ status }) => status),
      stderr + JSON.stringify(json.notes, null, 1),
    ).toEqual(DAY);
    expect(verdicts(({ predicted }) => predicted.agrees && predicted.status)).toEqual(DAY);
    expect(code).toBe(1);
    expect(stderr.match(/^Game day|The proxy is at/gm)).toHaveLength(2);

    // These two are counts of refusals that the server itself made.
    const [credentials, dependency, sessions] = json.scenarios;
    expect(credentials.notifications.length).toBeGreaterThan(0);
    expect(sessions.alerts.map(({ name }) => name)).toContain("Answers4xx");
    const counted = await (await fetch(`http://127.0.0.1:${staging.servers[0].ports.server}/metrics`)).text();
    expect(Number(/^http_requests_total\{code="401"\} (\d+)/m.exec(counted)[1])).toBeGreaterThan(3);
    expect(dependency.expectations).toMatchObject([{ status: "pass" }, { status: "untested" }, { status: "pass" }]);
    expect(dependency.lifted - dependency.onset).toBeLessThan(120);
  });

  test("that is killed midway lifts its fault, starts no other, and reports what it has", async ({ expect }) => {
    const server = staging.servers[1];
    const names = ["expired-credentials", "gateway-down", "dependency-timeout"];
    const flags = ["--yes", "--json", "--silence", "--linger", "forever"];
    const drill = command(["drill", ...names, ...flags], server);
    const health = () =>
      fetch(`http://127.0.0.1:${server.ports.proxy}/healthz`).then(
        ({ ok }) => ok,
        () => false,
      );
    // Each wait has its own limit.
    for (const step of [/The proxy is at/, /Game day/, /a fault is on/, /2 of 3/, /2 of 3.*a fault is on/s])
      await drill.says(step);
    expect(await health()).toBe(false);
    drill.child.kill("SIGTERM");
    await drill.says(/The proxy passes traffic until it is stopped/);
    expect(await health()).toBe(true);
    drill.child.kill("SIGTERM");

    const { code, json, stderr } = await drill.done;
    expect([code, ...json.scenarios.map(({ status }) => status)], stderr).toEqual([3, "pass", "unknown", "unknown"]);
    expect(json.scenarios.slice(1).map(({ expectations }) => expectations[0].message)).toEqual([
      "aborted: SIGTERM was received",
      "the game day ended before this scenario, because SIGTERM was received",
    ]);
    // The last scenario's silence outlasts the abort, and the one before it is gone.
    const set = await silences({ url: staging.stack.alertmanagerUrl });
    expect(set.map(({ comment, status }) => `${comment} ${status.state}`).sort()).toEqual([
      'The fire drill "expired-credentials" expired',
      'The fire drill "gateway-down" active',
    ]);
    // It would have lasted through the longest wait for the third scenario.
    const { endsAt } = set.find(({ status }) => status.state === "active");
    expect(Date.parse(endsAt) - Date.now()).toBeGreaterThan(30 * 60_000);
  });
});
