import { describe, expect, test } from "vitest";
import { MIN, page, quiet } from "../judge/records.js";
import { play, probe, rule, series, underlined } from "./literal.js";

describe("why an alert didn't fire", () => {
  test("it descends through recording rules", async () => {
    const { account } = await play({
      rules: [
        { record: "probe:ok", expr: "mcp_synthetic_ok{vantage='inside'}" },
        { record: "probe:ok:min", expr: "min(probe:ok)" },
        rule("probe:ok:min == 0"),
      ],
      given: [probe({ vantage: "gateway" })],
    });
    expect(account).toMatch(
      /Down: it reads probe:ok:min.*probe:ok:min: it reads probe:ok.*vantage is only ever "gateway"/s,
    );
  });

  test("it stops at the alert where the recorded value is merely too small", async () => {
    const given = [series("mcp_inflight_requests", {}, (_, faulty) => (faulty > 0 ? 0.04 : 0))];
    const { account } = await play({
      given,
      rules: [{ record: "load", expr: "mcp_inflight_requests" }, rule("load > 0.05")],
    });
    expect(account).toMatch(/Down: .*0\.04.*0\.05/);
  });

  test("it was pending for 4 of 5 minutes", async () => {
    const given = [series("mcp_ready", {}, (_, faulty) => (faulty > 0 && faulty < 5 ? 0 : 1))];
    const { account } = await play({ given, rules: [rule("mcp_ready == 0", { for: "5m" })] });
    expect(account).toMatch(/pending for 4m of the 5m.*stopped being true 6m57s after the fault began/);
    expect(underlined(account)).toBe('"for"');
  });

  test("late is told from never", async () => {
    const held = (hold) => play({ rules: [rule("mcp_synthetic_ok == 0", { for: hold })] });
    const [late, never] = [await held("20m"), await held("2h")];
    expect([late.expectations[0].cause, never.expectations[0].cause]).toEqual(["late", "never"]);
    expect(late.account).toMatch(/fired late, 21m57s after the fault began; 15m is allowed.*Shorten `for`\./s);
  });

  test("an alert of no known urgency is pointed out", async () => {
    const { account } = await play({ rules: [rule("mcp_synthetic_ok == 0", { labels: { severity: "P1" } })] });
    expect(account).toMatch(/a page is an alert whose severity is page or critical.*set page\.labels/s);
  });

  test("an alert that lingers points at its window", async () => {
    const rules = [rule("min_over_time(mcp_synthetic_ok[1h]) == 0")];
    const { account } = await play({ rules, expect: [page({ resolvesWithin: 10 * MIN })] });
    expect(underlined(account)).toBe("mcp_synthetic_ok[1h]");
  });

  test("no line that may hold a secret is shown", async () => {
    const routes =
      '{route: {receiver: chat}, receivers: [{name: service-page}, {name: chat, webhook_configs: [{url: "http://127.0.0.1:9/hush"}]}]}';
    const result = await play({ rules: [rule("mcp_synthetic_ok == 0")], routes });
    expect(result.account).toContain("routes.yml:1:");
    expect(JSON.stringify(result)).not.toContain("hush");
  });
});

test("a label value that another fault would give is not called a typo", async () => {
  const given = [series("mcp_requests_total", { outcome: "ok" }, () => 1)];
  const { account } = await play({ given, rules: [rule('mcp_requests_total{outcome="timeout"} > 0')] });
  expect(account).toContain('this fault gives no series with outcome="timeout"');
  expect(account).not.toContain("only ever");
});

describe("scope", () => {
  const given = [probe(), series("up", {}, () => 1)];

  test.each([
    ["mcp_synthetic_okk == 0", "Did you mean mcp_synthetic_ok?"],
    ["rate(mcp_requests[5m]) > 0", "Did you mean mcp_requests_total?"],
    ['up{job="mcp-sever"} == 0', 'Did you mean job="mcp-server"?'],
    ['mcp_synthetic_ok{sever="billing"} == 0', "sever"],
  ])("%s is a typo, not another thing", async (expr, hint) => {
    const result = await play({ given, rules: [rule(expr)] });
    expect(result.brokenLink).toBe("rule");
    expect(result.account.replace(/^\s*\|.*\n/gm, "")).toContain(hint);
  });

  test.each(['absent(up{job="node"})', "absent(kube_pod_info)", "vector(1)", 'absent(up{job="mcp-server-2"})'])(
    "%s neither passes nor fails a scenario",
    async (expr) => {
      expect((await play({ given, rules: [rule(expr)], expect: [quiet()] })).status).toBe("pass");
      expect((await play({ given, rules: [rule(expr)] })).brokenLink).toBe("rule");
    },
  );

  test("an alert on something that we don't model inhibits nothing", async () => {
    const result = await play({
      rules: [rule("mcp_synthetic_ok == 0"), rule('absent(up{job="node"})', { alert: "NodeDown", labels: {} })],
      routes: {
        route: { receiver: "service-page" },
        inhibit_rules: [{ source_matchers: ['alertname="NodeDown"'], target_matchers: ['severity="page"'] }],
      },
    });
    expect(result.status).toBe("pass");
  });

  test.each([
    ["mcp_synthetic_ok == 0 and on() kube_pod_info", "page", "unknown"],
    ["mcp_synthetic_ok == 0 and on() kube_pod_info", "ticket", "fail"],
    ["mcp_synthetic_ok == 7 and on() kube_pod_info", "page", "fail"],
    ["kube_pod_info and on() mcp_synthetic_ok == 0", "page", "unknown"],
    ["mcp_synthetic_ok == 0 unless on() kube_maintenance", "page", "unknown"],
  ])("%s, as a %s, gives %s", async (expr, severity, status) => {
    expect((await play({ rules: [rule(expr, { labels: { severity } })] })).status).toBe(status);
  });
});
