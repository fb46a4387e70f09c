import { expect, test, vi } from "vitest";
import { LEGACY, MODERN } from "../../../src/mcp/protocol/versions.js";
import { measure } from "../../../src/model/metrics/measure.js";
import { SIMULATED } from "../../../src/model/recording.js";
import { instrumentWorkflow } from "../../../src/production/wrappers/client.js";
import { referenceConfig } from "../../../src/setup/config/load.js";
import { recorded, runsOf } from "../../support/record.js";
import { TOOLS } from "./desk.js";
import { connected, samplesIn, serveDesk, totals } from "./support.js";

const server = { name: "desk", synthetic: "status", tools: [TOOLS[0], { ...TOOLS[1], dependency: "db" }] };
const briefly = (fault, more) => ({ faults: [{ fault, at: "1m", for: "1m", ...more }] });

/** The same trouble in a scenario and in the desk. */
const TROUBLES = {
  healthy: [{}, {}],
  "an isError result": [briefly("tool-error", { tool: "find" }), { fault: "error" }],
  "an invalid result": [briefly("invalid-output", { tool: "find" }), { fault: "invalid" }],
  "a dependency that hangs": [briefly("dependency-hangs"), { fault: "dependency" }],
  "a handler that hangs": [briefly("slow-handler", { tool: "find", by: "10m" }), { fault: "hang" }],
  "an unknown tool": [{ changes: [{ at: "1m", deploy: { remove: ["find"], signal: false } }] }, { fault: "unknown" }],
  "an expired token": [briefly("token-expired"), { refusal: [401, { "www-authenticate": "Bearer" }] }],
  "a 500": [briefly("server-error", { status: 500 }), { refusal: [500, {}] }],
};

const namesOf = (series) =>
  [
    ...new Set(
      series.map(({ labels: { job, instance, le, ...labels } }) =>
        JSON.stringify([Number(le), ...Object.entries(labels).sort()]),
      ),
    ),
  ]
    .filter((name) => !/"(up|mcp_firedrill_\w+)"/.test(name))
    .sort();

let simulations: Promise<unknown[]>;
async function simulated(trouble, protocol) {
  simulations ??= recorded(
    Object.entries(TROUBLES).flatMap(([name, [scenario]]) =>
      runsOf(
        JSON.stringify({
          name,
          server,
          agents: [{ runs: { tasks: 1, approval: "1s" } }],
          duration: "4m",
          expect: [{ outcome: "ok" }],
          ...scenario,
        }),
      ),
    ),
  );
  const { recording, healthy } = (await simulations).find(
    ({ run: { plan } }) => plan.name === trouble && plan.protocol === protocol,
  );
  const series = measure(recording, healthy, referenceConfig(), { epoch: 0, phase: 0, past: () => 0 });
  return (job) => namesOf(series.filter(({ labels }) => labels.job === job));
}

test.each(
  Object.keys(TROUBLES).flatMap((trouble) => [
    [trouble, 1, LEGACY],
    [trouble, 2, MODERN],
  ]),
)("with %s, SDK %i on %s exports the very series of the reference profile", async (trouble, major, protocol) => {
  const { url, metrics, state } = await serveDesk(major, {}, SIMULATED);
  const { client, agent, task: alone } = await connected(major, protocol, url, SIMULATED);
  const { run, approval } = instrumentWorkflow({ workflow: "support", registry: agent.registry, ...SIMULATED });
  const task = (...args) => run(() => alone(...args).then(() => approval(() => true)));
  await task("status");
  await task("find");
  await agent.audit();
  Object.assign(state, TROUBLES[trouble][1]);
  await task("status");
  await task("find", {}, { timeout: state.fault === "hang" ? 300 : 30_000 });
  await vi.waitFor(async () => expect(await totals(metrics.registry, "mcp_inflight_requests")).toEqual({}), 5000);
  await client.close();

  const expected = await simulated(trouble, protocol);
  expect(expected("mcp-server").length).toBeGreaterThan(50);
  await expect.poll(async () => namesOf(await samplesIn(metrics.registry))).toEqual(expected("mcp-server"));
  expect(namesOf(await samplesIn(agent.registry))).toEqual(expected("mcp-agent"));
});

test("a scenario counts what the runs cost, and a sampled call stands for its share of them", async () => {
  const agents = [{ retries: 1, runs: { tasks: 4 } }];
  const scenario = {
    server,
    agents,
    protocols: [MODERN],
    traffic: "10/s",
    duration: "11m",
    expect: [{ outcome: "ok" }],
  };
  const faults = [{ fault: "tool-error", callers: "agents", at: "5m", for: "6m" }];
  const [{ recording, healthy }] = await recorded(runsOf(JSON.stringify({ ...scenario, faults })));
  const series = measure(recording, healthy, referenceConfig(), { epoch: 0, phase: 0, past: () => 0 });
  const perSecond = (name, from, outcome) => {
    const { times, values } = series.find(
      ({ labels }) => labels.__name__ === `agent_workflow_${name}_total` && labels.outcome === outcome,
    );
    const at = (minute) => values[times.indexOf(minute * 60_000)];
    return (at(from + 3) - at(from)) / 180;
  };
  const costs = (from) => ["attempts", "billed_units", "extra_turns"].map((name) => perSecond(name, from));
  const near = (values) => values.map((value) => expect.closeTo(value, 0));
  expect([perSecond("runs", 1, "ok"), ...costs(1)]).toEqual(near([2.5, 10, 10, 0]));
  expect([perSecond("runs", 7, "tool_error"), ...costs(7)]).toEqual(near([10, 20, 0, 20]));
  expect(perSecond("response_bytes", 1)).toBeGreaterThan(10 * 50);
});
