// Explanations must not blame what is innocent.
import { join } from "node:path";
import { expect, test } from "vitest";
import { runScenarios } from "../../../src/testing/run-scenarios.js";
import { play, RECEIVERS, rule } from "../../check/run/literal.js";
import { folderWith } from "../../support/cli.js";

async function unmet(scenario, expr, config = "") {
  const folder = folderWith({
    "firedrill.yaml": `rules: [rules.yml]
traffic: { rate: 30/m }
metrics:
  calls_total: { count: handler, is_error: failure, labels: { status: { ok: ok, else: error } } }
  call_seconds: { time: handler${config} }`,
    "rules.yml": JSON.stringify({
      groups: [{ name: "g", rules: ["page", "ticket"].map((severity) => rule(expr, { labels: { severity } })) }],
    }),
  });
  const { scenarios, findings } = await runScenarios({ config: join(folder, "firedrill.yaml"), scenarios: [scenario] });
  return { ...scenarios[0].expectations.find(({ told }) => told), findings };
}

const ERRORS = 'rate(calls_total{status="error"}[5m]) > 100';
const blamed = ({ details }) => details.filter(({ file }) => file?.endsWith("rules.yml"));

test("a server that is down is said to be down", async () => {
  expect((await unmet("server-down", ERRORS)).reason).toMatch(/^the server stops.*up would show it$/);
});

test("a rule is blamed only for a fault that its metric can see", async () => {
  expect(blamed(await unmet("expired-credentials", ERRORS))).toEqual([]);
  expect(blamed(await unmet("fast-burn", ERRORS))).not.toEqual([]);
});

test("buckets that nobody gave are called assumed, and no untried threshold is named", async () => {
  const slow = "histogram_quantile(0.9, sum by (le) (rate(call_seconds_bucket[5m]))) > 10";
  const [assumed, stated] = [await unmet("slow-calls", slow), await unmet("slow-calls", slow, ", buckets: [1, 10]")];
  for (const { message, next } of [assumed.findings[0], blamed(assumed)[0]])
    expect(`${message} ${next}`).toMatch(/if call_seconds has the default buckets.*assumed/);
  expect(JSON.stringify(stated)).not.toMatch(/default buckets|>= 10/);
});

const FAILING = "mcp_synthetic_ok == 0";
const firstDetail = ({ expectations }) => expectations.find(({ status }) => status === "fail").details[0];

test("a wrong receiver is blamed on its own route, not on another team's", async () => {
  const routes = [
    { matchers: ['team="db"'], receiver: "service-page" },
    { matchers: ['severity="page"'], receiver: "chat" },
  ];
  const detail = firstDetail(await play({ rules: [rule(FAILING)], routes: { route: { receiver: "chat", routes } } }));
  expect([detail.message, detail.source]).toEqual([
    expect.stringContaining('{severity="page"}'),
    expect.stringContaining('"receiver"'),
  ]);
});

test("a second page is blamed on an inhibition that is the wrong way round", async () => {
  const rules = [rule(FAILING), rule(FAILING, { alert: "Later", for: "7m" })];
  const inhibit_rules = [{ source_matchers: ['alertname="Later"'], target_matchers: ['alertname="Down"'] }];
  const routes = { route: { receiver: "service-page" }, inhibit_rules, receivers: RECEIVERS };
  expect(firstDetail(await play({ rules, routes, config: { page: { once: true } } }))).toMatchObject({
    file: expect.stringContaining("routes.yml"),
    next: expect.stringContaining("wrong way round"),
  });
});

test("a missed service page is not blamed on the workflow owner's alert", async () => {
  const labels = { severity: "page", owner: "workflow" };
  const rules = [
    rule(FAILING, { alert: "Theirs", for: "2h", labels }),
    rule("mcp_synthetic_ok == 7", { alert: "Ours" }),
  ];
  const routes = {
    route: { receiver: "service-page", routes: [{ matchers: ['owner="workflow"'], receiver: "workflow-page" }] },
  };
  const { account } = await play({ rules, routes });
  expect([account.includes("Ours"), account.includes("Theirs")]).toEqual([true, false]);
});
