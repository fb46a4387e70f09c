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
vi.setConfig({ maxConcurrency: 50, testTimeout: 400_000 });

const scenarioOf = (fault, expectation) =>
  `duration: 11s\nfaults: [{ fault: ${fault}, at: 0s, for: 10s }]\nexpect: [${expectation}]`;
const PAGE = "{ page: service, within: 10s }";

/** Planning keeps this process busy, so the drills plan one by one, and start when all have. */
let planning = Promise.resolve();

/** A drill in this process. A client uses the proxy throughout, unless `isIdle`. With `fires`, an alert follows the fault, and with `routes` its notification too. */
async function outcomeOf(flags, { scenario, rules, fires, isIdle, onFault, config, fake, routes, metrics }) {
  const turn = planning;
  let planned = () => {};
  planning = new Promise((resolve) => (planned = resolve));
  await turn;
  const [server, stack] = [await staging(fake), await mockStack(rules, routes)];
  stack.metrics = metrics;
  const folder = filesIn({ "scenario.yaml": scenario, ...config });
  const file = join(folder, "scenario.yaml");
  const options = await readDrillOptions([file], [], {
    upstream: server.url,
    ...stack.urls,
    timeout: "1m",
    traffic: "1/s",
    config: config && join(folder, "firedrill.yaml"),
    ...flags,
  });
  const [errors, stop] = [[], new AbortController()];
  const chaos = new Chaos((error) => errors.push(error));
  const proxy = await openDrillProxy(options, chaos);
  const use = flags.dependency ? fetch : call;
  let client: NodeJS.Timeout | undefined;
  let plan = "";
  let last = turn;
  let webhook = "";
  const outcome = await runDrill({
    ...{ options, chaos, proxy, stop, closeLater: atEnd },
    confirm: async (proposal) => {
      const { Unknown = [], Untested = [] } = drillBriefing(proposal);
      plan = [...Unknown, ...Untested].join("\n");
      planned();
      while (last !== planning) {
        last = planning;
        await last;
      }
      client = setInterval(() => isIdle || use(`${proxy.origin}/mcp`).catch(() => {}), 500);
      return true;
    },
    say(line) {
      webhook = /^The webhook is at (.*)\.$/.exec(line)?.[1] ?? webhook;
      if (line.endsWith(": a fault is on")) Object.assign(stack, { alerts: fires ? [fires] : [] }, onFault);
      if (!routes || !line.endsWith("} is firing")) return;
      const alerts = [{ status: "firing", labels: fires.labels, annotations: {} }];
      void fetch(webhook, { method: "POST", body: JSON.stringify({ receiver: "service-page", alerts }) });
    },
  }).finally(() => planned(clearInterval(client)));
  atEnd(proxy.close);
  expect(errors).toEqual([]);
  const { scenarios, notes } = drillReport(outcome);
  const [{ expectations, ...result }] = scenarios;
  return {
    plan,
    notes: notes.join("\n"),
    expectations,
    said: expectations.map(({ message }) => message).join("\n"),
    ...result,
  };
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
    [
      "a proxy can only forge",
      {},
      { scenario: scenarioOf("token-expired", PAGE), rules: [alerting("Old", 'refused_total{why="expired"} > 0')] },
    ],
    ["limited to part of the traffic", { share: "50%" }, { scenario: scenarioOf("tool-error", PAGE) }],
    ["without --webhook", {}, { scenario: scenarioOf("tool-error", PAGE), fires: firing("ProbeFailing") }],
    ["has no webhook", { webhook: "0" }, { scenario: scenarioOf("tool-error", PAGE), fires: firing("ProbeFailing") }],
    ["relies on simulated agents", {}, { scenario: `agents: [{ refresh: never }]\n${scenarioOf("tool-error", PAGE)}` }],
    ["--time-limit lifts the fault", { timeLimit: "2s" }, { scenario: scenarioOf("tool-error", "quiet") }],
    ["the scenario is for 2026-07-28", { protocol: "2025-11-25" }, { scenario: "tags: [2026-07-28]\nexpect: [quiet]" }],
    ["is for stdio", {}, { scenario: "transport: stdio\nexpect: [quiet]" }],
    ["how its fake is set up", {}, { scenario: "credentials: oauth\nexpect: [quiet]" }],
    ["could tell anyone", {}, { scenario: scenarioOf("tool-error", "quiet"), rules: [] }],
    ["--expect", {}, { scenario: scenarioOf("answers-cached", "{ status: { synthetic_ok: false } }"), isIdle: true }],
    ["a real client's registry", {}, { scenario: scenarioOf("tool-error", "{ verdict: stale }") }],
    ["has no --ready-url", {}, { scenario: scenarioOf("token-expired", "{ status: { ready: true } }") }],
  ])("%s", async ([why, flags, settings], { expect }) => {
    const saysSo = expect.stringContaining(why);
    expect(await outcomeOf(flags, settings)).toMatchObject({ status: "unknown", plan: saysSo, said: saysSo });
  });

  test("an alert on forged tokens says nothing of expired ones", async ({ expect }) => {
    const rules = [alerting("Forged", 'refused_total{why="bad_signature"} > 0')];
    const settings = { scenario: scenarioOf("token-expired", PAGE), rules, fires: firing("Forged") };
    expect(await outcomeOf({ upTo: "rule" }, settings)).toMatchObject({
      status: "unknown",
      said: expect.stringContaining("a proxy can only forge"),
    });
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

  test("in front of a dependency, the server's own metrics count", async ({ expect }) => {
    const dependency = await listening((_, outgoing) => outgoing.end("rows"));
    const result = await outcomeOf({ dependency }, { scenario: scenarioOf("dependency-fails", PAGE), rules });
    expect(result).toMatchObject({ status: "fail", brokenLink: "rule" });
  });
});

describe.concurrent("the webhook's copy of a page", () => {
  const COPY = "webhook_configs: [{ url: <secret> }]";
  const PAGER = `${COPY}, pagerduty_configs: [{ routing_key: <secret> }]`;
  const counted = (all, failed, labels = 'integration="pagerduty"') =>
    `alertmanager_notification_requests_total{${labels}} ${all}\nalertmanager_notification_requests_failed_total{${labels}} ${failed}\n`;
  const [hook, theirs] = ['integration="webhook"', 'integration="pagerduty",receiver_name="payments"'];
  const [idle, took] = [counted(9, 7), counted(10, 7)];
  const HOOKS = "webhook_configs: [{ url: <secret> }, { url: <secret> }]";
  test.for([
    ["the pager took it", "pass", PAGER, idle, took, "reached"],
    ["the pager refused it", "unknown", PAGER, idle, counted(10, 8), "pagerduty requests failed"],
    ["the pager hangs", "unknown", PAGER, idle, idle, "no answer to its pagerduty request"],
    ["another receiver's pager refused", "pass", PAGER, idle, took + counted(1, 1, theirs), "reached"],
    ["only another receiver's pager answered", "unknown", PAGER, idle, idle + counted(1, 0, theirs), "no answer"],
    ["only some webhook refused", "pass", PAGER, idle, took + counted(2, 1, hook), "reached"],
    ["the pager is a webhook that refused it", "unknown", HOOKS, idle, counted(2, 1, hook), "webhook requests failed"],
    ["the pager is a webhook that took it", "pass", HOOKS, idle, counted(2, 0, hook), "reached"],
    ["the pager is a webhook that hangs", "unknown", HOOKS, idle, counted(1, 0, hook), "no answer"],
    ["nothing shows what the pager did", "unknown", PAGER, undefined, undefined, "could not be read"],
    ["there is no other integration", "pass", COPY, undefined, undefined, "reached"],
  ])("where %s, is %s", async ([, status, integrations, before, after, words], { expect }) => {
    const settings = {
      scenario: scenarioOf("tool-error", PAGE),
      fires: firing("ProbeFailing"),
      routes: `route: { receiver: service-page, group_wait: 0s }\nreceivers: [{ name: service-page, ${integrations} }]`,
      metrics: before,
      onFault: { metrics: after },
    };
    expect(await outcomeOf({ webhook: "0" }, settings)).toMatchObject({ status, said: expect.stringContaining(words) });
  });
});

describe.concurrent("with only the server's own metrics", () => {
  const ERRORS = 'rate(calls_total{status="error"}[5s]) > 0';
  const NO_CALLS = "sum(rate(calls_total[5s])) == 0";
  /** A team with one counter and one rule, on a server that only the drill uses. */
  const team = (fault, query, { family = "", inFile = query, expectation = PAGE, ...more } = {}) => ({
    scenario: `duration: 80s\nfaults: [{ fault: ${fault}, at: 1m, for: 12s }]\nexpect: [${expectation}]`,
    rules: [alerting("Calls", query)],
    isIdle: true,
    config: {
      "firedrill.yaml": `rules: rules.yml
intervals: { scrape: 1s, evaluation: 1s }
metrics:
  calls_total: { count: handler, labels: { status: { ok: ok, else: error } }${family} }`,
      "rules.yml": JSON.stringify({
        groups: [{ name: "g", rules: [{ alert: "Calls", expr: inFile, labels: { severity: "page" } }] }],
      }),
    },
    ...more,
  });
  const FLAGS = { upTo: "rule", lead: "0" };
  const fires = firing("Calls");

  test.for([
    ["they would miss the real fault too", "fail", team("tool-error", ERRORS)],
    ["they would count the real fault", "unknown", team("tool-error", ERRORS, { family: ", is_error: failure" })],
    ["their meaning is a guess", "unknown", team("tool-error", ERRORS, { family: ", guess: true" })],
    ["the rule reads one that nobody declared", "unknown", team("tool-error", "rate(other_total[5s]) > 0")],
    ["only the file's rule would miss it", "unknown", team("tool-raises", ERRORS, { inFile: `${ERRORS} + 99` })],
    [
      "the server did the failing",
      "fail",
      team("affinity-lost", "rate(calls_total[5s]) > 99", { flags: { protocol: "2025-11-25" } }),
    ],
  ])("silence, where %s, is %s", async ([, status, settings], { expect }) => {
    expect(await outcomeOf({ ...FLAGS, ...settings.flags }, settings)).toMatchObject({ status });
  });

  test.for([
    ["would set off too", "pass", "server-error"],
    ["would not set off", "unknown", "tool-error"],
    ["on one tool would not set off", "unknown", "firewall-blocks, tool: $synthetic"],
  ])(
    "an alert on calls that the proxy kept back, which the real fault %s, is %s",
    async ([, status, fault], { expect }) => {
      expect(await outcomeOf(FLAGS, team(fault, NO_CALLS, { fires }))).toMatchObject({ status });
    },
  );

  test("what it can't see is untested, and doesn't decide", async ({ expect }) => {
    const expectation = `{ verdict: stale, outcome: dependency_timeout, status: { ready: true } }, ${PAGE}`;
    const result = await outcomeOf(FLAGS, team("gateway-down", NO_CALLS, { fires, expectation }));
    expect(result.expectations.map(({ status }) => status)).toEqual(["untested", "untested", "untested", "pass"]);
    expect(result).toMatchObject({ status: "pass", predicted: { agrees: true } });
    expect(result.notes).toContain("verdict stale was not tested");
  });

  test("a stack that does otherwise than `run` expected shows a flaw in the model", async ({ expect }) => {
    const result = await outcomeOf(FLAGS, team("gateway-down", NO_CALLS));
    expect(result).toMatchObject({ status: "fail", predicted: { status: "pass", agrees: false } });
    expect(result.notes).toMatch(/`run` expected pass \(Calls fired.*\nA flaw in the model, on page service: /);
    expect(result.notes).toMatch(/^Don't rely on `run`/m);
    expect(result.notes).not.toContain("Time to");
  });
});

test.concurrent.for([
  ["billing", true],
  ["orders", false],
])("in a drill of billing, that an alert of %s meets the expectation is %s", async ([job, passes], { expect }) => {
  const config = {
    "firedrill.yaml": "servers: { billing: { target: { job: billing } }, orders: { target: { job: orders } } }",
  };
  const settings = { scenario: scenarioOf("tool-error", PAGE), fires: firing("ProbeFailing", { job }), config };
  const { status, said } = await outcomeOf({ upTo: "rule", server: "billing" }, settings);
  expect(status === "pass", said).toBe(passes);
});
