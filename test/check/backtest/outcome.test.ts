import { expect, test } from "vitest";
import { judgeBudgets } from "../../../src/check/backtest/budget.js";
import { judgeNoise } from "../../../src/check/backtest/noise.js";
import { newsOf, newsOnlyIn, outcomeOf } from "../../../src/check/backtest/outcome.js";
import { tallyReceivers, unheardAlerts } from "../../../src/check/backtest/tally.js";
import { loadRouting } from "../../../src/prometheus/routing/load.js";
import { parseConfig } from "../../../src/setup/config/load.js";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const START = Date.UTC(2026, 2, 9);
const period = { from: START, to: START + 7 * DAY };

function alert(name, after, length, labels = {}) {
  const firedAt = START + after;
  const all = { alertname: name, severity: "page", ...labels };
  return {
    rule: 0,
    name,
    labels: all,
    annotations: {},
    pendingAt: firedAt,
    firedAt,
    endedAt: firedAt + length,
    isDoubtful: false,
  };
}

function outcome(alerts, { settings = {}, routes = [], blindSpots = [] } = {}) {
  const config = parseConfig({
    file: "firedrill.yaml",
    text: JSON.stringify({ format: 1, rules: "rules.yml", ...settings }),
  });
  const receivers = [
    { name: "nobody" },
    ...["pager", "chat"].map((name) => ({ name, webhook_configs: [{ url: "http://a.invalid" }] })),
  ];
  const text = JSON.stringify({ route: { receiver: "pager", group_by: ["alertname"], routes }, receivers });
  const version = { config, routing: loadRouting({ file: "am.yml", text }), stackProblems: [] };
  return outcomeOf(version, { period, alerts, blindSpots }, config);
}

const pages = (one, receiver?) => newsOf(one, "page", receiver).length;

test("a group is one page, a repeat is none, and neither is a break between two ticks", () => {
  const group = ["a", "b"].map((pod) => alert("Down", HOUR, 9 * HOUR, { pod }));
  const broken = [alert("Slow", DAY, 2 * MINUTE), alert("Slow", DAY + 3 * MINUTE, 5 * HOUR)];
  const [pager] = tallyReceivers(outcome([...group, ...broken, alert("Slow", 2 * DAY, HOUR)]), "UTC");
  expect(pager).toMatchObject({ pages: 3, repeats: 3 });
});

test("an alert that goes to two receivers is one page, and one that nobody gets is none", () => {
  const routes = [
    { matchers: ["alertname=Lost"], receiver: "nobody" },
    { receiver: "chat", continue: true },
    { receiver: "pager" },
  ];
  const both = outcome([alert("Down", HOUR, HOUR), alert("Lost", DAY, HOUR)], { routes });
  expect([pages(both), pages(both, "pager"), pages(both, "chat")]).toEqual([1, 1, 1]);
  expect([...unheardAlerts(both)].map(([{ name }, why]) => `${name} ${why}`)).toEqual(["Lost no_message"]);
});

test("whatever reaches the pager is a page, and labels that the config doesn't know keep no budget", () => {
  const alerts = [alert("Down", HOUR, HOUR, { severity: "sev1" })];
  expect(judgeBudgets([{ pages: 0 }], outcome(alerts))).toMatchObject([{ status: "unknown", unclassed: 1 }]);
  const named = outcome(alerts, { settings: { page: { receiver: "pager" } } });
  expect(judgeBudgets([{ pages: 0 }], named)).toMatchObject([{ status: "fail" }]);
});

test("a budget holds for every stretch of its length", () => {
  const one = outcome([0.1, 2.9, 3.1, 3.5, 6].map((day) => alert("Down", day * DAY, HOUR)));
  const budgets = [{ pages: 2, per: DAY }, { pages: 3, per: DAY }, { pages: 4 }, { tickets: 0 }];
  expect(judgeBudgets(budgets, one).map(({ status, count }) => `${status} ${count}`)).toEqual([
    "fail 3",
    "pass 3",
    "fail 5",
    "pass 0",
  ]);
});

test("another rule's page stands in for one, unless it had been firing for long", () => {
  const before = outcome([alert("Down", DAY, HOUR), alert("Down", 3 * DAY, HOUR)]);
  const after = outcome([alert("Renamed", DAY + MINUTE, HOUR), alert("Standing", 2 * DAY, 4 * DAY)]);
  expect(newsOnlyIn(before, after, "page", before.version.config).map(({ at }) => at)).toEqual([
    START + 3 * DAY + 30_000,
  ]);
});

test("an edit is noisy if it tells often, fires for long, breaks the budget or loses an incident", () => {
  const from = new Date(START + DAY).toISOString();
  const blips = (...days) => days.map((day) => alert("New", day * DAY, 10 * MINUTE));
  const harmOf = (before, after, backtest = {}, blindSpots = []) =>
    judgeNoise(outcome(before, { settings: { backtest } }), outcome(after, { blindSpots }), ["New"]).harm;
  const incidents = [{ name: "outage", from }];
  expect(harmOf([], blips(1))).toBeUndefined();
  expect(harmOf([], blips(1, 2))).toBe("often");
  expect(harmOf([], blips(1, 2), { incidents })).toBeUndefined();
  expect(harmOf([], [alert("New", -HOUR, 9 * DAY)])).toBe("long");
  expect(harmOf([], blips(1), { budget: { pages: 0 } })).toBe("budget");
  expect(harmOf(blips(1), [], { incidents })).toEqual({ incident: "outage" });
  const old = [1, 2, 3, 4].map((day) => alert("Old", day * DAY, HOUR));
  expect(harmOf(old, [...old, ...blips(1, 2, 3, 4)])).toBe("echoes");
  expect(harmOf([], [], {}, [{ ...period, reason: { kind: "hole" } }])).toBe("untried");
});
