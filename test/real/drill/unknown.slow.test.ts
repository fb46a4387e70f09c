// What a drill cannot cause or observe is never a pass, nor a failure of the team's rules.
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { readDrillOptions } from "../../../src/cli/drill-options.js";
import { runDrill } from "../../../src/real/drill/drill.js";
import { openDrillProxy } from "../../../src/real/drill/proxy.js";
import { Chaos } from "../../../src/real/proxy/chaos.js";
import { drillBriefing } from "../../../src/report/drill/briefing.js";
import { drillReport } from "../../../src/report/drill/report.js";
import { alerting, firing, mockStack } from "./mock-stack.js";
import { atEnd, call, filesIn, listening, staging } from "./support.js";

// They mostly wait.
vi.setConfig({ maxConcurrency: 30 });

const scenarioOf = (fault, expectation) =>
  `duration: 11s\nfaults: [{ fault: ${fault}, at: 0s, for: 10s }]\nexpect: [${expectation}]`;
const PAGE = "{ page: service, within: 10s }";

/** A drill in this process. A client uses the proxy throughout, unless `isIdle`. With `fires`, an alert follows the fault. */
async function outcomeOf(flags, { scenario, rules, fires, isIdle, onFault }) {
  const [server, stack] = [await staging(), await mockStack(rules)];
  const file = join(filesIn({ "scenario.yaml": scenario }), "scenario.yaml");
  const options = await readDrillOptions(file, [], {
    upstream: server.url,
    ...stack.urls,
    timeout: "1m",
    traffic: "1/s",
    ...flags,
  });
  const [errors, stop] = [[], new AbortController()];
  const chaos = new Chaos((error) => errors.push(error));
  const proxy = await openDrillProxy(options, chaos);
  const use = flags.dependency ? fetch : call;
  const client = setInterval(() => isIdle || use(`${proxy.origin}/mcp`).catch(() => {}), 500);
  let plan = "";
  const outcome = await runDrill({
    ...{ options, chaos, proxy, stop, closeLater: atEnd },
    confirm: async (proposal) => {
      plan = drillBriefing(proposal).Unknown?.join("\n");
      return true;
    },
    say: (line) => line.endsWith(": a fault is on") && Object.assign(stack, { alerts: fires ? [fires] : [] }, onFault),
  }).finally(() => clearInterval(client));
  atEnd(proxy.close);
  expect(errors).toEqual([]);
  const [{ expectations, ...result }] = drillReport(outcome).scenarios;
  return { plan, said: expectations.map(({ message }) => message).join("\n"), ...result };
}

describe.concurrent("the plan says so beforehand, and the result is unknown", () => {
  const own = [
    { type: "recording", name: "job:errors", query: "rate(mcp_requests_total[5m])" },
    alerting("Errors", "job:errors > 1"),
  ];
  test.for([
    ["a proxy cannot make the change", {}, { scenario: "changes: [{ restart: server }]\nexpect: [quiet]" }],
    ["it needs --dependency", {}, { scenario: scenarioOf("dependency-hangs", PAGE) }],
    [
      "Errors reads mcp_requests_total, and a server's own",
      {},
      { scenario: scenarioOf("tool-error", PAGE), rules: own },
    ],
    ["a server's own metrics cannot see", {}, { scenario: scenarioOf("tool-error", "quiet"), rules: own }],
    ["limited to part of the traffic", { share: "50%" }, { scenario: scenarioOf("tool-error", PAGE) }],
    ["without --webhook", {}, { scenario: scenarioOf("tool-error", PAGE), fires: firing("ProbeFailing") }],
    ["has no webhook", { webhook: "0" }, { scenario: scenarioOf("tool-error", PAGE), fires: firing("ProbeFailing") }],
    ["relies on simulated agents", {}, { scenario: `agents: [{ refresh: never }]\n${scenarioOf("tool-error", PAGE)}` }],
    ["--time-limit lifts the fault", { timeLimit: "2s" }, { scenario: scenarioOf("tool-error", "quiet") }],
    ["the scenario is for 2026-07-28", { protocol: "2025-11-25" }, { scenario: "tags: [2026-07-28]\nexpect: [quiet]" }],
    ["is for stdio", {}, { scenario: "transport: stdio\nexpect: [quiet]" }],
    ["how its fake is set up", {}, { scenario: "credentials: oauth\nexpect: [quiet]" }],
    ["could tell anyone", {}, { scenario: scenarioOf("tool-error", "quiet"), rules: [] }],
    ["--expect", {}, { scenario: scenarioOf("answers-cached", "{ status: { synthetic_ok: false } }") }],
    ["a real client's registry", {}, { scenario: scenarioOf("tool-error", "{ verdict: stale }") }],
    ["has no --ready-url", {}, { scenario: scenarioOf("token-expired", "{ status: { ready: true } }") }],
  ])("%s", async ([why, flags, settings], { expect }) => {
    const saysSo = expect.stringContaining(why);
    expect(await outcomeOf(flags, settings)).toMatchObject({ status: "unknown", plan: saysSo, said: saysSo });
  });

  test("an alert is not put down to a fault that only the drill met", async ({ expect }) => {
    const settings = { scenario: scenarioOf("tool-error", PAGE), fires: firing("ProbeFailing"), isIdle: true };
    expect(await outcomeOf({ upTo: "rule" }, settings)).toMatchObject({
      status: "unknown",
      said: expect.stringContaining("no traffic but the drill's own"),
    });
  });

  test.for([
    ["lacks a label of --match", { match: ["server=billing"] }, "quiet"],
    ["--alertmanager would show it", { alertmanager: undefined }, "{ quiet: service }"],
  ])("an alert is not quiet where: %s", async ([why, flags, expectation], { expect }) => {
    const settings = {
      scenario: scenarioOf("tool-error", expectation),
      fires: firing("ProbeFailing", { severity: "ticket" }),
      rules: [alerting("ProbeFailing", "probe_success == 0", "ticket")],
    };
    expect(await outcomeOf(flags, settings)).toMatchObject({ status: "unknown", said: expect.stringContaining(why) });
  });

  test("a scenario for a shipped fake is not played", async ({ expect }) => {
    const scenario = `server: notebook\n${scenarioOf("tool-error, tool: no_such_tool_upstream", PAGE)}`;
    expect(await outcomeOf({}, { scenario })).toMatchObject({
      status: "unknown",
      said: expect.stringContaining("the notebook fake"),
    });
  });

  test("rules that Prometheus has stopped evaluating are not quiet", async ({ expect }) => {
    const onFault = { isEvaluating: false };
    expect(await outcomeOf({}, { scenario: scenarioOf("tool-error", "quiet"), onFault })).toMatchObject({
      status: "unknown",
      said: expect.stringContaining("ProbeFailing was not evaluated"),
    });
  });
});

describe.concurrent("what it can see is judged", () => {
  const rules = [alerting("Errors", "rate(mcp_requests_total[5m]) > 1")];
  test.for([
    ["quiet, where nothing fires", "pass", {}, { scenario: scenarioOf("tool-error", "quiet") }],
    [
      "quiet, where a page fires",
      "fail",
      {},
      { scenario: scenarioOf("tool-error", "quiet"), fires: firing("ProbeFailing") },
    ],
    [
      "up to the route",
      "pass",
      { upTo: "route" },
      { scenario: scenarioOf("tool-error", PAGE), fires: firing("ProbeFailing") },
    ],
    [
      "a fault that the server would not see in real life either",
      "fail",
      {},
      { scenario: scenarioOf("gateway-down", PAGE), rules },
    ],
    [
      "our alert, from the second of two rules with one name",
      "fail",
      { match: ["job=ours"] },
      {
        scenario: scenarioOf("tool-error", "quiet"),
        rules: ["theirs", "ours"].map((job) => alerting("Down", `probe_success{job="${job}"} == 0`)),
        fires: firing("Down", { job: "ours" }),
      },
    ],
    [
      "another team's alert",
      "fail",
      { match: ["job=ours"], upTo: "rule" },
      { scenario: scenarioOf("tool-error", PAGE), fires: firing("ProbeFailing", { job: "theirs" }) },
    ],
  ])("%s: %s", async ([, status, flags, settings], { expect }) => {
    expect(await outcomeOf(flags, settings)).toMatchObject({ status });
  });

  test("before a dependency, the server's own metrics count", async ({ expect }) => {
    const dependency = await listening((_, outgoing) => outgoing.end("rows"));
    const result = await outcomeOf({ dependency }, { scenario: scenarioOf("dependency-fails", PAGE), rules });
    expect(result).toMatchObject({ status: "fail", brokenLink: "rule" });
  });
});
