import { describe, expect, test } from "vitest";
import { MINUTE } from "../../src/base/duration.js";
import { PROTOCOLS } from "../../src/mcp/protocol/versions.js";
import { eventsOf, recorded, rowsOf, runsOf } from "../support/record.js";

const outcomesAt = (recording, layer, fields = {}) =>
  [...new Set(rowsOf(recording, { layer, actor: "agent", ...fields }).map(({ outcome }) => outcome))].sort();

test("a healthy world is green on every revision and framing", async () => {
  const runs = ["json", "sse"].flatMap((reply) =>
    runsOf(
      `{ server: { reply: ${reply}, pages: 3, replicas: 2 }, protocols: [${PROTOCOLS}], credentials: { token: t0ken }, traffic: 10/m, expect: [quiet] }`,
    ),
  );
  for (const { run, recording } of await recorded(runs)) {
    const green = { live: true, ready: true, contract_ok: true, synthetic_ok: true, protocol: run.plan.protocol };
    const checks = eventsOf(recording, "check");
    expect(checks.length).toBeGreaterThan(90);
    for (const check of checks) expect(check).toMatchObject(green);
    expect(new Set(eventsOf(recording, "audit").map(({ verdict }) => verdict))).toEqual(new Set(["converged"]));
    for (const layer of ["workflow", "client", "edge", "http", "handler", "dependency"]) {
      expect(outcomesAt(recording, layer), `${layer} on ${run.plan.protocol}`).toEqual(["ok"]);
    }
  }
});

describe("each layer sees only what reaches it", () => {
  const faulty = async (fault) =>
    (
      await recorded(
        runsOf(`{ faults: [{ fault: ${fault}, for: 5m }], duration: 20m, protocols: [2026-07-28], expect: [quiet] }`),
      )
    )[0].recording;

  test("a 401 never reaches the handler", async () => {
    const recording = await faulty("token-expired");
    expect(outcomesAt(recording, "http")).toEqual(["auth_invalid_token", "ok"]);
    expect(
      rowsOf(recording, { layer: "handler" }).filter(({ start }) => start > 10 * MINUTE && start < 15 * MINUTE),
    ).toEqual([]);
  });

  test("only the server sees a dependency time out, and it is a 200", async () => {
    const recording = await faulty("dependency-hangs");
    expect(outcomesAt(recording, "dependency")).toEqual(["dependency_timeout", "ok"]);
    expect(outcomesAt(recording, "handler")).toEqual(["dependency_timeout", "ok"]);
    expect(outcomesAt(recording, "http")).toEqual(["ok"]);
    const [{ start, end }] = rowsOf(recording, {
      layer: "handler",
      tool: "search_orders",
      outcome: "dependency_timeout",
    });
    expect(end - start).toBe(5001);
    expect(outcomesAt(recording, "client")).toEqual(["ok", "tool_error"]);
  });

  test("only the client sees a result break its schema", async () => {
    const recording = await faulty("invalid-output");
    expect(outcomesAt(recording, "handler")).toEqual(["ok"]);
    expect(outcomesAt(recording, "client")).toEqual(["invalid_result", "ok"]);
  });
});

test.each([
  ["30/m", 0.5],
  ["2/s", 2],
  ["501/s", 501],
])("traffic of %s is what the handler counts", async (traffic, rate) => {
  const [{ recording }] = await recorded(runsOf(`{ traffic: ${traffic}, protocols: [2025-11-25], expect: [quiet] }`));
  const calls = rowsOf(recording, { layer: "handler", actor: "agent", method: "tools/call" }).filter(
    ({ start }) => start >= 0 && start < 30 * MINUTE,
  );
  expect(calls.reduce((sum, { weight }) => sum + weight, 0) / 1800 / rate).toBeCloseTo(1, 2);
});

test("a share is that share of every tool's calls", async () => {
  const [{ recording }] = await recorded(
    runsOf("{ faults: [{ fault: tool-error, at: 0, share: 10% }], protocols: [2025-11-25], expect: [quiet] }"),
  );
  for (const tool of ["search_orders", "add_note"]) {
    const calls = rowsOf(recording, { layer: "handler", actor: "agent", tool }).filter(
      ({ start }) => start > 0 && start < 30 * MINUTE,
    );
    expect(calls.filter(({ outcome }) => outcome === "tool_error").length / calls.length).toBeCloseTo(0.1, 1.8);
  }
});

test("a healthy run is the run until the fault, and a seed changes it", async () => {
  const text = "{ faults: [{ fault: tool-error }], protocols: [2025-11-25], expect: [quiet] }";
  const [first, other] = await recorded([...runsOf(text), ...runsOf(text, { seed: 2 })]);
  const early = (recording) => rowsOf(recording).filter(({ end }) => end < 10 * MINUTE);
  expect(early(first.recording)).toEqual(early(first.healthy));
  expect(early(other.healthy)).not.toEqual(early(first.healthy));
});

test("after a rename, only the agent that never refreshes calls the old name", async () => {
  const runs = runsOf(`
    agents: [{ name: fresh }, { name: stale, refresh: never }]
    changes: [{ deploy: { rename: { search_orders: search_orders_v2 }, approved: true } }]
    expect: [quiet]`);
  for (const { recording } of await recorded(runs)) {
    const failed = rowsOf(recording, { layer: "workflow", outcome: "unknown_tool" }).filter(
      ({ start }) => start > 10 * MINUTE + 1000,
    );
    expect(new Set(failed.map(({ replica, tool }) => `${replica} ${tool}`))).toEqual(new Set(["stale search_orders"]));
    expect(
      eventsOf(recording, "audit")
        .slice(-2)
        .map(({ agent, verdict }) => [agent, verdict]),
    ).toEqual([
      ["fresh", "converged"],
      ["stale", "stale"],
    ]);
  }
});

test("agents that poll converge without signals, and those that reconnect survive a restart", async () => {
  const runs = [
    ...runsOf(
      "{ server: { list_changed: false }, agents: [{ refresh: 5m }, { refresh: 5m }], changes: [{ deploy: { remove: [add_note], approved: true } }], expect: [quiet] }",
    ),
    ...runsOf("{ changes: [{ restart: server }], expect: [quiet] }"),
  ];
  for (const { recording } of await recorded(runs)) {
    expect(
      eventsOf(recording, "audit")
        .slice(-2)
        .map(({ verdict }) => verdict),
    ).toEqual(["converged", "converged"]);
    expect(
      rowsOf(recording, { layer: "workflow" }).filter(({ start, outcome }) => start > 16 * MINUTE && outcome !== "ok"),
    ).toEqual([]);
  }
});

test("each agent's stateless calls are spread evenly over the replicas", async () => {
  const runs = runsOf(`
    server: { replicas: 2 }
    protocols: [2026-07-28]
    faults: [{ fault: tool-error, at: 0, for: 4m, replica: replica-2 }]
    duration: 4m
    expect: [quiet]`);
  const [{ recording }] = await recorded(runs);
  for (const replica of ["agent-1", "agent-2"]) {
    const calls = rowsOf(recording, { layer: "client", method: "tools/call", replica }).filter(
      ({ start }) => start > 0 && start < MINUTE,
    );
    expect(calls.filter(({ outcome }) => outcome === "tool_error").length / calls.length).toBeCloseTo(0.5, 1);
  }
});
