import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { firedrill, folderWith, MAIN } from "../support/cli.js";
import { eventsOf, recorded, rowsOf, runsOf } from "../support/record.js";

const INITIALIZE = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: {} })}\n`;
const scenarioWith = (fault) => `transport: stdio\nfaults: [{ fault: ${fault}, at: 0s }]\nexpect: [quiet]`;
const serving = (fault) => ["serve", join(folderWith({ "s.yaml": scenarioWith(fault) }), "s.yaml"), "--stdio"];

describe("as a real process", () => {
  function started(fault) {
    const child = spawn(process.execPath, [MAIN, ...serving(fault)]);
    onTestFinished(() => void child.kill());
    child.stdin.write(INITIALIZE);
    return child;
  }

  test("each fault looks the same to the probe as in virtual time", async () => {
    const SEEN = Object.entries({
      "stdout-polluted": { outcome: "bad_framing" },
      "process-exits": { outcome: "transport_error", live: false },
      "process-exits, when: after-call, code: 0": { outcome: "transport_error", ready: true, synthetic_ok: false },
      "stderr-floods": { outcome: "ok", synthetic_ok: true },
    });
    const call = ["--call", "read_ticket", "--arguments", '{"ticketId":"T-1"}'];
    const results = await recorded(
      SEEN.flatMap(([fault]) => runsOf(`${scenarioWith(fault)}\nprotocols: [2026-07-28]\ntraffic: none\nduration: 2m`)),
    );
    const checks = results.map(({ recording }) => eventsOf(recording, "check").at(-1));
    for (const [index, [fault, seen]] of SEEN.entries()) {
      const real = await firedrill([
        "probe",
        "--json",
        "--timeout",
        "1m",
        ...call,
        "--",
        process.execPath,
        MAIN,
        ...serving(fault),
      ]);
      expect([real.json, checks[index]], fault).toMatchObject([seen, seen]);
    }
    expect(checks.at(-1).stdio).toEqual({ starts: 1, exits: 0, stderrBytes: 256 * 1024 });
  });

  test("it exits with the fault's code", async () => {
    expect(await once(started("process-exits, code: 7"), "exit")).toEqual([7, null]);
  });

  test("unflushed replies come only once stdin has closed", async () => {
    const call = { name: "read_ticket", arguments: { ticketId: "T-1" } };
    const outputOfOneThatDies = (more) => {
      const child = started(`process-exits, when: after-call${more}`);
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 2, method: "tools/call", params: call })}\n`);
      return text(child.stdout);
    };
    expect(await outputOfOneThatDies("")).toContain("serverInfo");
    expect(await outputOfOneThatDies(", at: 0s }, { fault: stdout-unflushed")).toBe("");

    const child = started("stdout-unflushed");
    child.stdin.end();
    expect(await text(child.stdout)).toContain("serverInfo");
  });

  test("a host that doesn't read stderr gets no reply until it does", async () => {
    const LOG = 4096 * 1024;
    const child = started("stderr-floods, kib: 4096");
    let read = 0;
    child.stderr.on("data", ({ length }) => {
      read += length;
    });
    const [reply] = await once(child.stdout, "data");
    // The rest may be in the pipe, which holds far less than this.
    expect(read).toBeGreaterThan(LOG / 2);
    expect(String(reply)).toContain("serverInfo");
    child.stdin.end();
    await once(child, "close");
    expect(read).toBe(LOG);
  });
});

describe("in virtual time", () => {
  const record = (rest) => recorded(runsOf(`transport: stdio\ntraffic: 30/m\nexpect: [quiet]\n${rest}`));
  const outcomesOf = (rows) => [...new Set(rows.map(({ outcome }) => outcome))];

  test("both SDKs hear of a deployment and converge, and nothing crosses HTTP", async () => {
    for (const { recording } of await record(
      "changes: [{ at: 2m, deploy: { add: [{ name: extra }], approved: true } }]",
    )) {
      const rows = rowsOf(recording);
      expect(outcomesOf(rows)).toEqual(["ok"]);
      expect(new Set(rows.map(({ layer, transport }) => `${transport} ${layer}`))).toEqual(
        new Set(["stdio handler", "stdio dependency", "stdio client", "stdio workflow"]),
      );
      expect(
        eventsOf(recording, "tools_offered")
          .slice(-2)
          .map(({ count }) => count),
      ).toEqual([6, 6]);
      expect(new Set(eventsOf(recording, "audit").map(({ verdict }) => verdict))).toEqual(new Set(["converged"]));
    }
  });

  test.each([
    ["changes: [{ at: 1m, stop: server }, { at: 7m, start: server }]"],
    ["faults: [{ fault: process-exits, at: 1m, for: 6m }]"],
  ])("after %s only an agent that reconnects recovers", async (disturbance) => {
    const agents = "agents: [{ name: tries }, { name: stays, reconnect: false }]";
    for (const { recording } of await record(`${disturbance}\n${agents}\nduration: 15m`)) {
      const after = (replica) =>
        rowsOf(recording, { layer: "workflow", method: "tools/call", replica }).filter(({ start }) => start > 540_000);
      expect([outcomesOf(after("tries")), outcomesOf(after("stays"))]).toEqual([["ok"], ["transport_error"]]);
    }
  });
});

test.each([
  ["transport: stdio\nfaults: [{ fault: server-error }]", "which stdio doesn't have"],
  ["transport: stdio\ncredentials: oauth", "has no credentials"],
  ["transport: stdio\nserver: { replicas: 2 }", "has no replicas"],
  ["transport: stdio\nfaults: [{ fault: tool-error, callers: gateway }]", "gateway"],
  ["faults: [{ fault: process-exits }]", "acts on a stdio process"],
])("%j is bad input", (scenario, message) => {
  expect(() => runsOf(`${scenario}\nexpect: [quiet]`)).toThrow(message);
});

test("a stdio fault is not served on a port", async () => {
  const { code, stderr } = await firedrill(["serve", "exit-at-start"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("Add --stdio")]);
});
