// What a scenario gives must not depend on its seed, its rate or where its sessions happen to land.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runScenarios } from "../../src/testing/run-scenarios.js";
import { folderWith, ROOT } from "../support/cli.js";
import { recorded, rowsOf, runsOf } from "../support/record.js";

const sweep = (args) =>
  spawnSync(process.execPath, [join(ROOT, "bench/sweep.js"), ...args.split(" ")], { encoding: "utf8" });

test.each([
  ["--seeds 90210,2 --rates own --protocols own edge-burn-barely queue-growing", 4],
  ["--seeds 7 --rates 200/s a-few-refused-tokens some-tokens-expired", 4],
])("the sweep passes with %s", { timeout: 300_000 }, (args, runs) => {
  const { stdout, status } = sweep(args);
  expect(stdout).toContain(`\n${runs} of ${runs} runs pass`);
  expect(status).toBe(0);
});

const total = (rows) => rows.reduce((sum, { weight }) => sum + weight, 0);
async function callsIn(text, layer) {
  const [{ recording }] = await recorded(runsOf(`{ protocols: [2025-11-25], duration: 3m, expect: [quiet], ${text} }`));
  return rowsOf(recording, { layer, actor: "agent", method: "tools/call" });
}

describe("a recording", { timeout: 120_000 }, () => {
  test.each([
    ["tool-error", 3, 500],
    ["tool-error", 520, 500],
    ["invalid-output, tool: $synthetic", 3, 500],
    ["tool-error", 3, 2],
  ])("of %s with times: %i at %i a second has that many failed calls", async (fault, times, rate) => {
    const entry = `{ fault: ${fault}, callers: agents, times: ${times}, at: 1m, for: 1m }`;
    const calls = await callsIn(`traffic: ${rate}/s, faults: [${entry}]`, "client");
    expect(total(calls.filter(({ outcome }) => outcome !== "ok"))).toBe(times);
    expect(total(calls.filter(({ start }) => start >= 0 && start < 180_000)) / 180 / rate).toBeCloseTo(1, 1);
  });

  test.each([2, 3, 5])("spreads sessions' calls evenly over %i replicas", async (replicas) => {
    const calls = await callsIn(`server: { replicas: ${replicas} }`, "handler");
    for (let i = 1; i <= replicas; i++)
      expect(total(calls.filter(({ replica }) => replica === `replica-${i}`)) / total(calls)).toBeCloseTo(
        1 / replicas,
        1,
      );
  });
});

test.each([
  ["share: 2%", "unknown", /the fault met only \d calls?/],
  ["share: 50%", "fail", /^(?!.*met only)/],
  ["share: 50%, times: 3", "fail", /^(?!.*met only)/],
])("a silent rule under a fault with %s gives %s", { timeout: 120_000 }, async (scope, status, message) => {
  const folder = folderWith({
    "firedrill.yaml": "rules: rules.yml\nscenarios: [s.yaml]\ntraffic: { rate: 6/m }",
    "rules.yml":
      "groups: [{ name: g, rules: [{ alert: A, expr: 'rate(mcp_requests_total[5m]) > 9', labels: { severity: page } }] }]",
    "s.yaml": `{ protocols: [2026-07-28], faults: [{ fault: tool-error, callers: agents, ${scope} }], expect: [{ page: service }] }`,
  });
  const [result] = (await runScenarios({ config: join(folder, "firedrill.yaml") })).scenarios;
  expect(result.status).toBe(status);
  expect(result.expectations[0].message).toMatch(message);
});
