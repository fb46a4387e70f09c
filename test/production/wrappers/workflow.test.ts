import { Registry } from "prom-client";
import { expect, test, vi } from "vitest";
import { LEGACY, MODERN } from "../../../src/mcp/protocol/versions.js";
import { instrumentWorkflow } from "../../../src/production/wrappers/client.js";
import { connected, serveDesk, totals } from "./support.js";

/** One workflow over two servers, with a client of each SDK. */
async function setUp() {
  const registry = new Registry();
  const [first, second] = await Promise.all([
    connected(1, LEGACY, (await serveDesk(1)).url, { registry }),
    connected(2, MODERN, (await serveDesk(2)).url, { registry, server: "archive" }),
  ]);
  const total = async (name) => (await totals(registry, `agent_workflow_${name}_total`))[""] ?? 0;
  const runs = () => totals(registry, "agent_workflow_runs_total", "outcome");
  return { workflow: instrumentWorkflow({ workflow: "support", registry }), first, second, total, runs };
}

test("a run adds up the calls of every client, and none made beside it", async () => {
  const { workflow, first, second, total, runs } = await setUp();
  const retried = async () =>
    (await second.call("find", { fault: "error", text: "x".repeat(5000) })) && second.call("find");
  const [result] = await Promise.all([
    workflow.run(async ({ modelTurn, bill }) => {
      await first.task("find");
      await first.client.listTools();
      await second.agent.task({ tool: "find" }, retried);
      for (const tokens of [100, 100, 150, 50]) {
        modelTurn();
        bill(tokens);
      }
      return "done";
    }),
    first.task("find", { fault: "error", text: "x".repeat(50_000) }),
  ]);
  expect(result).toBe("done");
  expect(await runs()).toEqual({ ok: 1 });
  expect(await Promise.all(["attempts", "billed_units", "extra_turns"].map(total))).toEqual([3, 400, 1]);
  expect(await total("response_bytes")).toSatisfy((bytes) => bytes > 5200 && bytes < 7000);
});

const failing = ({ first }) => first.task("find", { fault: "error" });

test.each([
  ["a task fails and the work goes on", "tool_error", async (it) => (await failing(it)) && it.second.task("find")],
  [
    "a call outside any task fails",
    "invalid_result",
    ({ first }) => first.call("find", { fault: "invalid" }).catch(() => {}),
  ],
  ["an optional task falls back", "ok", ({ first }) => first.task("find", { fault: "error" }, { optional: true })],
  ["a task fails and the job is done anyway", "ok", failing, { isRight: () => true }],
  ["a task fails and the job is not done", "tool_error", failing, { isRight: () => false }],
  [
    "every task ends well and the job is not done",
    "wrong_answer",
    ({ first }) => first.task("find"),
    { isRight: () => false },
  ],
  ["a call's error is thrown", "unknown_tool", ({ second }) => second.call("gone")],
  ["the model times out", "timeout", () => Promise.reject(new DOMException("", "TimeoutError"))],
  ["its own code throws", "tool_error", () => Promise.reject(new Error("timeout")), { isRight: () => true }],
])("when %s, the run is %s", async (_, outcome, work, options) => {
  const world = await setUp();
  await world.workflow.run(() => work(world), options).catch(() => {});
  expect(await world.runs()).toEqual({ [outcome]: 1 });
});

test("runs that overlap keep their own outcomes", async () => {
  const { workflow, first, runs } = await setUp();
  await Promise.all(
    ["none", "error", "none", "unknown"].map((fault) => workflow.run(() => first.task("find", { fault }))),
  );
  expect(await runs()).toEqual({ ok: 2, tool_error: 1, unknown_tool: 1 });
});

test("a bad amount is lost alone, and planned turns are not extra", async () => {
  vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  const { workflow, total } = await setUp();
  const work = ({ bill, modelTurn }) =>
    [2.5, Number.NaN, -1, undefined, "3"].map((units) => bill(units) ?? modelTurn());
  await workflow.run(work, { plannedTurns: 3 });
  await workflow.run(() => {}, { plannedTurns: Number.NaN });
  expect(await Promise.all(["billed_units", "extra_turns"].map(total))).toEqual([2.5, 2]);
});

test("an approval is timed by its decision, and only true approves", async () => {
  const { approval, registry } = instrumentWorkflow({ workflow: "support", registry: new Registry() });
  const now = vi.spyOn(performance, "now");
  const after = (seconds, answer) => {
    now.mockReturnValueOnce(0).mockReturnValueOnce(seconds * 1000);
    return approval(answer);
  };
  expect(await after(90, () => true)).toBe(true);
  expect(await after(4, () => false)).toBe(false);
  await after(3, () => ({ approved: false }));
  await expect(after(600, () => Promise.reject("expired"))).rejects.toBe("expired");
  now.mockRestore();
  expect(await totals(registry, "agent_approval_wait_seconds_sum", "decision")).toEqual({
    approved: 90,
    denied: 7,
    unanswered: 600,
  });
});
