// A team's set-up with one thing changed at a time. Each recording is made once, and shared.
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { runScenarios } from "../../../src/testing/run-scenarios.js";
import { folderWith } from "../../support/cli.js";
import { sharedRecorder } from "../../support/record.js";

const { record, close } = sharedRecorder();
afterAll(close);

const scenario = (what, expected) => `{ protocols: [2025-11-25], duration: 30m, ${what}, expect: [${expected}] }`;
const PAGE = "{ page: service }";
const SCENARIOS = {
  "errors.yaml": scenario("faults: [{ fault: tool-error, at: 2m, for: 20m }]", PAGE),
  "edge.yaml": scenario("faults: [{ fault: gateway-down, at: 2m, for: 20m }]", PAGE),
  "down.yaml": scenario("changes: [{ at: 2m, stop: server }]", PAGE),
  "well.yaml": scenario("about: Nothing happens.", "quiet"),
};

const SAMPLE = `# TYPE calls_total counter
calls_total{status="ok"} 1800
# TYPE maintenance gauge
maintenance 0
# TYPE pool_in_use gauge
pool_in_use 3
# TYPE jobs_total counter
jobs_total 7200
# TYPE process_start_time_seconds gauge
process_start_time_seconds 1700000000
# TYPE sync_timestamp_seconds gauge
sync_timestamp_seconds 1700000000
`;
const CALLS = { count: "handler", is_error: "failure", labels: { status: { ok: "ok", else: "error" } } };
const ERRORS = 'sum(rate(calls_total{status="error"}[5m])) / sum(rate(calls_total[5m])) > 0.1';

async function result(name, expr, config = {}, sample = SAMPLE) {
  const rules = [expr].flat().map((one, i) => ({ alert: `A${i}`, expr: one, labels: { severity: "page" } }));
  const folder = folderWith({
    ...SCENARIOS,
    "metrics.txt": sample,
    "rules.yml": JSON.stringify({ groups: [{ name: "g", rules }] }),
    "firedrill.yaml": JSON.stringify({
      rules: "rules.yml",
      sample: "metrics.txt",
      target: { job: "orders" },
      traffic: { rate: "30/m" },
      metrics: { calls_total: CALLS },
      unrelated: ["process_*"],
      ...config,
    }),
  });
  const options = { config: join(folder, "firedrill.yaml"), scenarios: [join(folder, `${name}.yaml`)] };
  return (await runScenarios(options, { record })).scenarios[0];
}
const status = async (...args) => (await result(...args)).status;

describe("a guess", () => {
  const guessed = { metrics: { calls_total: { ...CALLS, guess: true } } };

  test("turns a pass into unknown, which says what it would have been and what settles it", async () => {
    expect(await status("errors", ERRORS)).toBe("pass");
    const [told] = (await result("errors", ERRORS, guessed)).expectations;
    expect(told).toMatchObject({
      status: "unknown",
      wouldBe: "pass",
      message: expect.stringMatching(/A0 fired in .*guess/),
    });
    expect(told.details[0].next).toContain("remove `guess: true`");
  });

  test.each([
    ["of a family, in a control", "well", ERRORS, guessed, "unknown"],
    ["of a family that the deciding rule doesn't read", "down", [ERRORS, "up == 0"], guessed, "pass"],
    ["of a family, where nothing fires", "down", ERRORS, guessed, "fail"],
    ["of the job", "down", "up == 0", { target: { job: "orders", guess: true } }, "unknown"],
    ["of a job that the rule doesn't name", "errors", ERRORS, { target: { job: "orders", guess: true } }, "pass"],
    ["that a file can be left out", "errors", ERRORS, { left_out: ["alertmanager.yml"] }, "unknown"],
    ["that was taken back", "down", 'up{guess=""} == 0', { target: { job: "orders", guess: false } }, "pass"],
    ["of the rate, for a ratio", "errors", ERRORS, { traffic: { rate: "30/m", guess: true } }, "pass"],
  ])("%s", async (_, name, expr, config, expected) => expect(await status(name, expr, config)).toBe(expected));

  test("of the rate must hold at a tenth of it", async () => {
    const absolute = 'sum(rate(calls_total{status="error"}[5m])) > 0.1';
    expect(await status("errors", absolute)).toBe("pass");
    expect(await status("errors", absolute, { traffic: { rate: "30/m", guess: true } })).toBe("unknown");
  });

  test("of a label is no absence", async () => {
    const other = ERRORS.replace('status="error"', 'result="failed"');
    expect(await status("errors", other, { sample: undefined })).toBe("fail");
    expect(await status("errors", other, { ...guessed, sample: undefined })).toBe("unknown");
  });

  test("is all that a family without series confirms", async () => {
    expect(await status("errors", ERRORS, {}, "# TYPE calls_total counter\n")).toBe("unknown");
  });
});

test("a default that hid the fault is named, with its setting", async () => {
  const { status, expectations } = await result("errors", ERRORS, {
    metrics: { calls_total: { ...CALLS, is_error: undefined } },
  });
  expect([status, expectations[0].details.at(-1).next]).toEqual([
    "fail",
    expect.stringContaining("`is_error: failure`"),
  ]);
});

describe("a series that nobody declared", () => {
  test.each([
    ["errors", `${ERRORS} and on () maintenance < 1`, "pass"],
    ["errors", `${ERRORS} and on () maintenance == 1`, "fail"],
    ["errors", `${ERRORS} unless on () maintenance`, "fail"],
    // An hour's calls were sampled, so 7200 jobs are two a second.
    ["errors", `${ERRORS} and on () abs(rate(jobs_total[5m]) - 2) < 0.01`, "pass"],
    ["errors", "pool_in_use > 10", "unknown"],
    ["edge", "pool_in_use > 10", "fail"],
    ["errors", "changes(process_start_time_seconds[10m]) > 0", "fail"],
    ["down", "absent(process_start_time_seconds)", "pass"],
    ["well", "pool_in_use > 2", "fail"],
    ["well", [ERRORS, "time() - sync_timestamp_seconds > 3600"], "pass"],
  ])("in %s, %s gives %s", async (name, expr, expected) => expect(await status(name, expr)).toBe(expected));
});

describe("a series of which nothing is known", () => {
  test.each([
    ["errors", `${ERRORS} unless on () deploying`],
    ["errors", `${ERRORS} and on () absent(deploying)`],
    ["errors", `${ERRORS} and on () (deploying or vector(0)) == 0`],
    ["well", "sum(rate(calls_total[5m])) / on () deploying > 0.1"],
  ])("in %s, keeps %s from a pass until it is said to be absent", async (name, expr) => {
    expect(await status(name, expr)).toBe("unknown");
    expect(await status(name, expr, { absent: ["deploy*"] })).toBe("pass");
  });

  test.each(["errors", "well"])("takes nothing from a rule that fires without it, in %s", async (name) => {
    expect(await status(name, `${ERRORS} or deploying > 1`)).toBe("pass");
  });
});

describe("the platform", () => {
  const KUBE = 'kube_deployment_status_replicas_available{deployment="orders"} == 0';
  const PROBE = 'probe_success{job="blackbox"} == 0';
  const ours = { platform: { kubernetes: { deployment: "orders" }, blackbox: { job: "blackbox" } } };

  test.each([
    ["down", KUBE, {}, "unknown"],
    ["errors", KUBE, {}, "fail"],
    ["down", KUBE, ours, "pass"],
    ["well", KUBE, ours, "pass"],
    ["down", KUBE, { platform: { ...ours.platform, guess: true } }, "unknown"],
    ["down", KUBE, { platform: "none" }, "fail"],
    ["down", KUBE.replace("orders", "billing"), ours, "fail"],
    ["down", KUBE.replace("}", ', cluster="a"}'), ours, "unknown"],
    ["down", 'kube_pod_status_ready{pod=~"orders-.*", condition="true"} == 0', ours, "pass"],
    ["down", PROBE, {}, "unknown"],
    ["down", PROBE, ours, "pass"],
    ["edge", PROBE, ours, "unknown"],
    ["down", "up == 0", { pipeline: "collector" }, "fail"],
    ["down", "up == 0", { pipeline: "pushed" }, "fail"],
    ["well", 'absent(up{job="orders"})', { pipeline: "pushed" }, "fail"],
  ])("in %s, %s with %j gives %s", async (name, expr, config, expected) => {
    expect(await status(name, expr, config)).toBe(expected);
  });

  test.each(["collector", "pushed"])("series linger for five minutes when %s", async (pipeline) => {
    const after = async (config) => (await result("down", "absent(calls_total)", config)).expectations[0].after;
    const lingered = (await after({ pipeline })) - (await after({}));
    expect(lingered).toBeGreaterThanOrEqual(240);
    expect(lingered).toBeLessThanOrEqual(300);
  });
});
