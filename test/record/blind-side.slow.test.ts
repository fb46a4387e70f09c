// What families count of real recordings, by default and when told otherwise.

import { describe, expect, test } from "vitest";
import { parseYaml } from "../../src/base/document.js";
import { seenIn } from "../../src/check/judge/seen.js";
import { unusualKindsOf } from "../../src/check/run/symptom.js";
import { hidingDefaults } from "../../src/model/metrics/hidden.js";
import { record } from "../../src/record/record.js";
import { parseScenario } from "../../src/setup/scenario/library.js";
import { planRuns } from "../../src/setup/scenario/runs.js";
import { configOf, measured } from "../model/metrics/recordings.js";
import { rowsOf } from "../support/record.js";

const STATUS = "labels: { status: { ok: good, else: bad } }";
const METRICS = `
profiles: [reference, otel]
metrics:
  blind_total: { count: handler, ${STATUS} }
  stated_total: { count: handler, is_error: success, hang_ups: false, ${STATUS} }
  told_total: { count: handler, is_error: failure, hang_ups: true, ${STATUS} }
  running: { inflight: handler }
  web_total: { count: http, methods: tools/call, ${STATUS} }
  told_web_total: { count: http, methods: tools/call, hang_ups: true, ${STATUS} }
  all_web_total: { count: http }
  gate_total: { count: edge, ${STATUS} }
  told_gate_total: { count: edge, own_answers: true, ${STATUS} }
`;

/** Eight minutes of a scenario whose trouble starts in the first. `grew` looks at the last three. */
async function played(scenario, settings = "") {
  const config = configOf(`traffic: { rate: 30/m }\n${settings}${METRICS}`);
  const file = "scenario.yaml";
  const text = `protocols: [2025-11-25]\nexpect: [quiet]\n${scenario}`;
  const [{ plan, setup }] = planRuns([parseScenario(parseYaml({ file, text }), file)], config, 1);
  const recording = await record({ ...setup, duration: 480_000 });
  const healthy = await record({ ...setup, duration: 60_000, faults: [], changes: [] });
  const series = Object.entries(measured(recording, healthy, config));
  const grew = (pattern) =>
    series.filter(([name]) => pattern.test(name)).reduce((sum, [, { at }]) => sum + (at(8) ?? 0) - (at(5) ?? 0), 0);
  const hidden = hidingDefaults(recording, unusualKindsOf({ recording, healthy }), config.metrics.families);
  return { recording, plan, grew, hidden: Object.fromEntries(hidden.map(({ key, families }) => [key, families])) };
}

const fault = (fields) => `faults: [{ at: 1m, for: 20m, fault: ${fields} }]`;

describe("a tool's error", () => {
  test("that is returned counts as a success, but in our wrapper, in OpenTelemetry and where told", async () => {
    const { grew, hidden } = await played(fault("tool-error"));
    expect(grew(/^(blind|stated)_total.*bad/)).toBe(0);
    expect(grew(/^blind_total.*good/)).toBeGreaterThan(80);
    expect(grew(/^told_total.*bad/)).toBe(grew(/^blind_total.*good/));
    expect(grew(/^mcp_requests_total.*tool_error/)).toBeGreaterThan(80);
    expect(grew(/^mcp_server_operation_duration_seconds_count.*error_type="tool_error"/)).toBeGreaterThan(80);
    expect(hidden).toEqual({ is_error: ["blind_total"] });
  });

  test.each(["tool-raises", "dependency-fails", "dependency-hangs"])("counts as a failure in %s", async (name) => {
    const { grew, hidden } = await played(fault(name));
    expect(grew(/^blind_total.*bad/)).toBeGreaterThan(20);
    expect(grew(/^blind_total.*bad/)).toBe(grew(/^told_total.*bad/));
    expect(hidden.is_error).toBeUndefined();
  });

  test("is returned for a failed dependency, if the config says so", async () => {
    const { grew } = await played(fault("dependency-fails"), "dependency_errors: returned");
    expect(grew(/^blind_total.*bad/)).toBe(0);
    expect(grew(/^told_total.*bad/)).toBeGreaterThan(20);
  });
});

test("a handler finishes late when its caller hangs up, and the http layer counts nothing", async () => {
  const { grew, hidden } = await played(fault("slow-handler, by: 90s"));
  expect(grew(/^blind_total.*bad/)).toBe(0);
  expect(grew(/^blind_total.*good/)).toBeGreaterThan(60);
  expect(grew(/^web_total/)).toBe(0);
  expect(grew(/^told_total.*good/)).toBe(0);
  expect(grew(/^told_total.*bad/)).toBeGreaterThan(60);
  expect(grew(/^told_web_total.*bad/)).toBe(grew(/^told_total.*bad/));
  expect(grew(/^mcp_requests_total.*"timeout"/)).toBeGreaterThan(60);
  expect(grew(/^mcp_requests_total.*tools\/call.*"ok"/)).toBe(0);
  expect(hidden.hang_ups).toEqual(expect.arrayContaining(["blind_total", "web_total"]));
  expect(hidden.hang_ups).not.toContain("stated_total");
});

test("with no timeout on a dependency that hangs, handlers pile up and count nothing", async () => {
  const { grew } = await played(fault("dependency-hangs"), "dependency_timeout: none");
  expect(grew(/^blind_total.*bad/)).toBe(0);
  expect(grew(/^running/)).toBeGreaterThan(20);
  expect(grew(/^mcp_requests_total.*"timeout"/)).toBeGreaterThan(20);
});

test("a gateway counts only what it forwarded", async () => {
  const refused = await played(fault("rate-limited"));
  expect(refused.grew(/^gate_total.*bad/)).toBe(0);
  expect(refused.grew(/^told_gate_total.*bad/)).toBeGreaterThan(20);
  expect(refused.hidden.own_answers).toEqual(["gate_total"]);
  expect(refused.hidden.background).toContain("all_web_total");
  const forwarded = await played(fault("server-error"));
  expect(forwarded.grew(/^gate_total.*bad/)).toBeGreaterThan(20);
  expect(forwarded.hidden.own_answers).toBeUndefined();
});

test("a gateway has dropped a replica that isn't ready, so the 503s are its own", async () => {
  const { grew } = await played(fault("not-ready"));
  expect(grew(/^gate_total.*bad/)).toBe(0);
  expect(grew(/^told_gate_total.*bad/)).toBeGreaterThan(20);
});

test("a gateway that is down for everyone fails its scrapes", async () => {
  const upChange = async (more) =>
    (await played(`faults: [{ fault: gateway-down, at: 6m, for: 20m${more} }]`)).grew(/^up.*"gateway"/);
  expect([await upChange(""), await upChange(", callers: probe")]).toEqual([-1, 0]);
});

test("a monitor that calls no tool exports nothing of calls, and the status is still known", async () => {
  const { recording, plan, grew, hidden } = await played(fault("tool-error"), "monitor_calls: false");
  expect(grew(/^mcp_probes_total.*"ok"/)).toBeGreaterThan(0);
  expect(grew(/^mcp_probes_total/)).toBe(grew(/^mcp_probes_total.*"ok"/));
  expect(rowsOf(recording, { actor: "probe", method: "tools/call" })).toEqual([]);
  expect(seenIn(recording, plan).statuses.synthetic_ok).toBe(false);
  expect(hidden.monitor_calls).toContain("mcp_probe_outcome");
});

test("a stream has a row at its head, and one when it closes", async () => {
  const { recording } = await played("changes: [{ at: 6m, restart: server }]");
  const [closed] = rowsOf(recording, { layer: "http", actor: "agent", ending: "close" });
  expect(closed.end - closed.start).toBeGreaterThan(360_000);
  expect(rowsOf(recording, { layer: "http", actor: "agent", ending: "head" })[0].start).toBe(closed.start);
});
