import { describe, expect, test } from "vitest";
import { worstPhases } from "../../../src/check/run/phases.js";
import { MIN, page, quiet, ticket } from "../judge/records.js";
import { play, probe, rule, series } from "./literal.js";

const SEC = 1000;

describe("phases", () => {
  const next = (phase, step, after) => phase + Math.ceil((after - phase) / step) * step;
  /** From the onset until an evaluation sees what first became visible at `visible`. */
  const delay = ({ scrape, evaluation }, intervals, visible) =>
    next(evaluation, intervals.evaluation, next(scrape, intervals.scrape, visible));

  test("equal intervals have one worst phase", () => {
    expect(worstPhases(10 * MIN, { scrape: MIN, evaluation: MIN, probe: MIN })).toEqual([
      { scrape: 10 * MIN - 2 * SEC, evaluation: 10 * MIN - 3 * SEC },
    ]);
  });

  test.each([
    [60, 60, 60],
    [15, 60, 30],
    [60, 15, 45],
    [30, 20, 300],
    [45, 60, 60],
  ])(
    "scrape %is, evaluation %is, probe %is: each stage takes all but a second or two of its interval",
    (...seconds) => {
      const [scrape, evaluation, probe] = seconds.map((value) => value * SEC);
      const intervals = { scrape, evaluation, probe };
      for (const visible of [0, probe - SEC]) {
        const worst = Math.max(...worstPhases(0, intervals).map((phase) => delay(phase, intervals, visible)));
        expect(worst).toBeGreaterThanOrEqual(visible + scrape + evaluation - 3 * SEC);
      }
    },
  );

  test("a deadline that only a lucky phase keeps is missed", async () => {
    const given = { rules: [rule("mcp_synthetic_ok == 0", { for: "2m" })] };
    expect((await play({ ...given, expect: [page({ within: 3.5 * MIN })] })).brokenLink).toBe("rule");
    expect((await play({ ...given, expect: [page({ within: 4 * MIN })] })).status).toBe("pass");
  });

  test("a close call is tried at other phases", async () => {
    // It shows 50 s into the fault: the first phase scrapes it 8 s later, and another takes 55 s.
    const given = [series("mcp_ready", {}, (_, faulty) => (faulty > 50 / 60 ? 0 : 1))];
    const result = await play({ given, rules: [rule("mcp_ready == 0")], expect: [page({ within: 2.5 * MIN })] });
    expect(result.expectations[0]).toMatchObject({ cause: "late", after: 164.5 });
  });

  test("so is one in a group with a long interval of its own", async () => {
    const given = [series("mcp_ready", {}, (_, faulty) => (faulty > 3 ? 0 : 1))];
    const expectations = [page({ within: 8 * MIN })];
    const result = await play({ given, rules: [rule("mcp_ready == 0")], interval: "5m", expect: expectations });
    expect(result.expectations[0]).toMatchObject({ cause: "late", after: 537 });
  });

  test("so is a blip that nearly outlasted `for`", async () => {
    const given = [series("mcp_ready", {}, (_, faulty) => (faulty > 0 && faulty < 1.5 ? 0 : 1))];
    const run = (hold) => play({ given, rules: [rule("mcp_ready == 0", { for: hold })], expect: [quiet()] });
    expect([(await run("1m")).status, (await run("2m")).status]).toEqual(["fail", "pass"]);
  });
});

describe("the time of the week", () => {
  const inOfficeHours = "mcp_synthetic_ok == 0 and on() (hour() >= 9 < 17)";

  test.each([
    inOfficeHours,
    "mcp_synthetic_ok == 0 unless on() (day_of_week() == 0 and hour() == 3)",
    "mcp_synthetic_ok == 0 unless on() day_of_month() == 31",
    "mcp_synthetic_ok == 0 and on() office",
  ])("a page that depends on the calendar fails: %s", async (expr) => {
    const result = await play({ rules: [{ record: "office", expr: "day_of_week() > 0" }, rule(expr)] });
    expect(result).toMatchObject({ brokenLink: "rule", period: expect.stringMatching(/day.* UTC$/) });
  });

  test("rules that share the day between them pass", async () => {
    const night = rule("mcp_synthetic_ok == 0 unless on() (hour() >= 9 < 17)", { alert: "Night" });
    expect((await play({ rules: [rule(inOfficeHours), night] })).status).toBe("pass");
  });

  test("a ticket may wait for office hours", async () => {
    const result = await play({ rules: [rule(inOfficeHours, { labels: { severity: "ticket" } })], expect: [ticket()] });
    expect(result.expectations[0]).toMatchObject({ status: "pass", message: expect.stringContaining("but not on") });
  });

  test("a page that an alert on the calendar inhibits fails", async () => {
    const result = await play({
      rules: [rule("mcp_synthetic_ok == 0"), rule("hour() < 6", { alert: "QuietHours", labels: {} })],
      routes: {
        route: { receiver: "service-page" },
        inhibit_rules: [{ source_matchers: ['alertname="QuietHours"'], target_matchers: ['severity="page"'] }],
      },
    });
    expect(result.brokenLink).toBe("route");
  });

  test("a short muted period is not outwaited by a slow rule", async () => {
    const result = await play({
      given: [probe()],
      rules: [rule("mcp_synthetic_ok == 0", { for: "10m" })],
      routes: {
        route: { receiver: "chat", routes: [{ receiver: "service-page", mute_time_intervals: ["backup"] }] },
        time_intervals: [{ name: "backup", time_intervals: [{ times: [{ start_time: "03:00", end_time: "03:10" }] }] }],
      },
    });
    expect(result).toMatchObject({ brokenLink: "route", period: expect.stringContaining("backup") });
  });
});
