// What a team can add to the shipped expectations in firedrill.yaml.
import { describe, expect, test } from "vitest";
import { loadConfig } from "../../../src/setup/config/load.js";
import { firedrill, folderWith } from "../../support/cli.js";
import { page } from "../judge/records.js";
import { play, RECEIVERS, rule, series } from "./literal.js";

describe("once", () => {
  const route = { receiver: "service-ticket", routes: [{ receiver: "service-page", matchers: ["severity=page"] }] };
  const [DOWN, config] = ["mcp_synthetic_ok == 0", { page: { once: true } }];
  const silencing = [{ source_matchers: ["alertname=Down"], target_matchers: ["alertname=Echo"] }];

  test.each(["page", "ticket"])("fails on a %s that follows the page, unless it is inhibited", async (severity) => {
    const rules = [rule(DOWN), rule(DOWN, { alert: "Echo", for: "5m", labels: { severity } })];
    const loud = await play({ rules, routes: { route }, config });
    expect(loud.brokenLink).toBe("route");
    expect(loud.account).toMatch(/one page: Echo reached service-\w+ .*, though Down had paged/);
    expect((await play({ rules, routes: { route, inhibit_rules: silencing }, config })).status).toBe("pass");
    expect((await play({ rules, routes: { route } })).status).toBe("pass");
  });

  test("fails on an alert that pages anew, unless it keeps firing", async () => {
    const given = [series("mcp_synthetic_ok", {}, (_, faulty) => (faulty % 15 > 0 && faulty % 15 < 8 ? 0 : 1))];
    expect((await play({ given, rules: [rule(DOWN)], routes: { route }, config })).account).toContain(
      "keep_firing_for",
    );
    const bridged = await play({ given, rules: [rule(DOWN, { keep_firing_for: "10m" })], routes: { route }, config });
    expect(bridged.status).toBe("pass");
  });
});

test("carries can demand a value", async () => {
  const rules = [rule("mcp_synthetic_ok == 0", { annotations: { cause: "a=b" } })];
  const demanding = (text) => play({ rules, expect: [{ ...page(), carries: [text] }] });
  expect((await demanding("cause=a=b")).status).toBe("pass");
  expect((await demanding("cause=a")).account).toContain("Down arrived without cause=a (it has a=b)");
});

describe("for a shipped scenario", { timeout: 120_000 }, () => {
  const NOT_READY = { alert: "NotReady", expr: "max by (server) (mcp_ready) == 0", labels: { severity: "page" } };
  const SLOW = {
    alert: "Broken",
    expr: "max by (server) (mcp_synthetic_ok) == 0",
    for: "3m",
    labels: { severity: "page" },
  };
  async function runWith(added, { rules = [NOT_READY, SLOW], equal = ["server"], more = {} } = {}) {
    const inhibit_rules = [{ source_matchers: ["alertname=NotReady"], target_matchers: ["alertname=Broken"], equal }];
    const config = { rules: "rules.yml", alertmanager: "routes.yml", expect: { "error-inside-a-success": added } };
    const cwd = folderWith({
      "firedrill.yaml": JSON.stringify({ ...config, ...more }),
      "rules.yml": JSON.stringify({ groups: [{ name: "mcp", rules }] }),
      "routes.yml": JSON.stringify({
        route: { receiver: "service-page", group_by: ["..."] },
        inhibit_rules,
        receivers: RECEIVERS,
      }),
    });
    return firedrill(["run", "error-inside-a-success"], { cwd });
  }
  const beside = "outage-with-no-traffic";

  test("within tightens the deadline", async () => {
    expect(await runWith({ within: "3m" })).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("3m is allowed"),
    });
  });

  test("beside finds an inhibition that reaches across servers", async () => {
    const [apart, across] = await Promise.all([runWith({ beside }), runWith({ beside }, { equal: [] })]);
    expect([apart.code, across.code]).toEqual([0, 1]);
    expect(across.stdout).toMatch(
      /Broken fired .* but never reached service-page.*beside: a second server, in outage/s,
    );
  });

  test.each(["max by (server) (mcp_ready) == 0", "min(mcp_ready) == 0"])(
    "the neighbour's %s meets nothing",
    async (expr) => {
      expect((await runWith({ beside }, { rules: [{ ...NOT_READY, expr }] })).code).toBe(1);
    },
  );

  test.each([
    [{ beside: "outage-with-no-trafic" }, {}, /firedrill\.yaml:1:\d+: .*outage-with-no-trafic/],
    [{ beside }, { server_labels: "tenant" }, /no metric that the rules read has the label tenant/],
  ])("beside is refused where it could test nothing", async (added, more, message) => {
    expect(await runWith(added, { more })).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  });
});

test("a team that names only its routes is not held to the timers and inhibitions of ours", () => {
  expect(loadConfig()).toMatchObject({ page: { once: true }, expect: { "monitor-dies": {} } });
  const theirs = loadConfig({ alertmanager: "routes.yml" });
  expect([theirs.page.once, Object.keys(theirs.expect)]).toEqual([false, []]);
});
