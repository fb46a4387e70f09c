import { describe, expect, test } from "vitest";
import { worstStatus } from "../../../src/check/judge/check-result.js";
import { seenIn } from "../../../src/check/judge/seen.js";
import { worstInWeek, worstJudgement } from "../../../src/check/judge/worst.js";
import { stackCaveats } from "../../../src/check/run/config-caveats.js";
import { scenarioResult } from "../../../src/report/result.js";
import {
  alert,
  judged,
  MIN,
  missingInput,
  outcome,
  page,
  place,
  planOf,
  policy,
  quiet,
  seen,
  ticket,
} from "./records.js";

const paged = (more = {}) => alert({ at: 13, to: { "service-page": 14 }, ...more });
const ticketed = (more = {}) =>
  alert({ at: 13, rule: 1, severity: "ticket", to: { "service-ticket": 14 }, name: "Slow", ...more });
const toWorkflow = (more = {}) => paged({ to: { "workflow-page": 14 }, ...more });

describe("someone must be told", () => {
  test.each([
    ["in time", [paged()], "pass"],
    ["on the deadline", [paged({ to: { "service-page": 25 } })], "pass"],
    ["nothing fired", [], "rule: never"],
    ["only a ticket fired", [ticketed()], "rule: never"],
    ["an alert with no urgency reached the pager", [paged({ severity: "info" })], "rule: never"],
    ["it fired late", [paged({ at: 26, to: { "service-page": 27 } })], "rule: late"],
    ["it fired before the fault", [paged({ at: 9 })], "rule: uncaused"],
    ["it had fired once before the fault", [paged({ at: 2, end: 4, to: {} }), paged()], "rule: uncaused"],
    ["grouping held it", [paged({ to: { "service-page": 26 } })], "route: lost"],
    ["it went to the other owner", [toWorkflow()], "route: lost"],
    ["it was inhibited", [paged({ to: {} })], "route: lost"],
    ["the receiver is empty", [paged({ delivered: false })], "receiver: undelivered"],
    ["one alert was lost and another arrived", [paged({ to: {} }), paged({ rule: 2, at: 14 })], "pass"],
  ])("%s", (_, alerts, expected) => expect(outcome(judged([page()], alerts))).toBe(expected));

  test("an alert that the healthy run fires proves nothing, under any labels", () => {
    const healthy = [paged({ at: -5, end: null, outcome: "ok" })];
    const judgement = judged([page()], [paged({ outcome: "timeout" })], { healthy });
    expect(outcome(judgement)).toBe("rule: uncaused");
    expect(scenarioResult(judgement).expectations[0].message).toBe(
      "Down also fires with no fault, under other labels, so it proves nothing",
    );
  });

  test.each([
    ["another rule of the same name", paged({ rule: 5 })],
    ["the same rule at a lower urgency", paged({ severity: "ticket" })],
    ["a firing after this run has ended", paged({ at: 61, end: null })],
  ])("the healthy run may hold %s", (_, other) => {
    expect(outcome(judged([page()], [paged()], { healthy: [other] }))).toBe("pass");
  });

  test("a rule that is out of scope meets nothing", () => {
    expect(outcome(judged([page()], [paged()], { outOfScope: new Set([0]) }))).toBe("rule: never");
  });

  test("without routes the time runs to the firing", () => {
    const { checks } = judged([page()], [alert({ at: 25 })], { routed: false });
    expect(checks).toMatchObject([{ status: "pass", after: 15 * MIN, receiver: undefined }]);
  });

  test("a pinned name and labels must match", () => {
    const pinned = [page({ alert: "Down", labels: { tool: "search" } })];
    expect(outcome(judged(pinned, [paged({ tool: "search" })]))).toBe("pass");
    expect(outcome(judged(pinned, [paged({ tool: "other" })]))).toBe("rule: never");
    expect(outcome(judged(pinned, [paged({ tool: "search", name: "Up" })]))).toBe("rule: never");
  });

  test.each([
    [{ runbook_url: "https://example.com/down" }, "pass"],
    [{}, "rule: incomplete"],
    [{ runbook: " " }, "rule: incomplete"],
    [{ runbook: "<error expanding template: no function>" }, "rule: incomplete"],
    [{ runbook: "https://example.com/<no value>" }, "rule: incomplete"],
  ])("carries a runbook, given %j", (annotations, expected) => {
    const alerts = [paged({ server: "billing", annotations })];
    expect(outcome(judged([page({ carries: ["server", "runbook"] })], alerts))).toBe(expected);
  });

  test("an inherited property is not carried", () => {
    expect(outcome(judged([page({ carries: ["constructor"] })], [paged()]))).toBe("rule: incomplete");
  });

  test.each([
    ["in time", [paged({ end: 45 })], "pass"],
    ["late", [paged({ end: 46 })], "rule: unresolved"],
    ["never", [paged({ end: null })], "rule: unresolved"],
    ["and comes back", [paged({ end: 20 }), paged({ at: 30, end: null, to: {} })], "rule: unresolved"],
  ])("it resolves %s", (_, alerts, expected) => {
    expect(outcome(judged([page({ resolvesWithin: 5 * MIN })], alerts))).toBe(expected);
  });

  test("silence is a lack of evidence, or unknown, where the series say so", () => {
    expect(outcome(judged([page()], [], { metricsDiffer: false }))).toBe("evidence: unmeasured");
    expect(outcome(judged([page()], [], { caveats: [missingInput] }))).toBe("unknown");
    expect(judged([page(), ticket()], [], { caveats: [missingInput] }).status).toBe("fail");
  });
});

describe("a ticket", () => {
  test.each([
    ["alone", [ticketed()], "pass"],
    ["beside a page", [ticketed(), paged()], "rule: noise"],
    ["that also reaches the pager", [ticketed({ to: { "service-ticket": 14, "service-page": 14 } })], "route: stray"],
  ])("%s", (_, alerts, expected) => expect(outcome(judged([ticket()], alerts))).toBe(expected));

  test("allows the page that the scenario asks for, and no other", () => {
    const both = [ticket(), page({ owner: "workflow" })];
    expect(outcome(judged(both, [ticketed(), toWorkflow()]))).toBe("pass");
    expect(outcome(judged(both, [ticketed(), toWorkflow(), paged({ rule: 2 })]))).toBe("rule: noise");
  });
});

describe("quiet", () => {
  const heartbeat = paged({ at: -5, end: null, severity: "none", name: "Watchdog" });

  test.each([
    ["nothing fired", [], {}, "pass"],
    ["a ticket fired", [ticketed()], {}, "rule: noise"],
    ["a page went to some other receiver", [paged({ to: { chat: 14 } })], {}, "rule: noise"],
    ["a page fired with no routes", [alert({ at: 13 })], { routed: false }, "rule: noise"],
    ["a page always fires", [paged({ at: -5 })], { healthy: [paged({ at: -5 })] }, "rule: noise"],
    ["a heartbeat has no urgency", [heartbeat], { healthy: [heartbeat] }, "pass"],
    ["a heartbeat reads none of our metrics", [paged({ at: -5 })], { outOfScope: new Set([0]) }, "pass"],
    ["the fault sent an alert with no urgency to the pager", [paged({ severity: "info" })], {}, "route: stray"],
  ])("%s", (_, alerts, more, expected) => expect(outcome(judged([quiet()], alerts, more))).toBe(expected));

  test.each([
    ["only the other is paged", [toWorkflow()], "pass"],
    ["another alert tells this one", [toWorkflow(), ticketed()], "rule: noise"],
    ["the other's alert comes to this one", [paged()], "route: lost, stray"],
    ["a page goes to neither", [toWorkflow(), paged({ rule: 2, to: { oncall: 14 } })], "route: stray"],
    ["the other's page is copied to a log", [paged({ to: { "workflow-page": 14, log: 14 } })], "pass"],
  ])("for one owner, when %s", (_, alerts, expected) => {
    expect(outcome(judged([page({ owner: "workflow" }), quiet("service")], alerts))).toBe(expected);
  });

  test("one owner's quiet is untested without routes, or with a shared receiver", () => {
    const expectations = [page({ owner: "workflow" }), quiet("service")];
    const receivers = { ...policy, page: { ...policy.page, receiver: { service: "oncall", workflow: "oncall" } } };
    for (const judgement of [
      judged(expectations, [alert({ at: 13 })], { routed: false }),
      judged(expectations, [paged({ to: { oncall: 14 } })], { receivers }),
    ]) {
      expect(judgement).toMatchObject({ status: "pass", checks: [{ status: "pass" }, { status: "untested" }] });
    }
  });
});

describe("the chain", () => {
  test.each([
    [{ kind: "status", status: { live: true, synthetic_ok: false } }, "pass"],
    [{ kind: "status", status: { contract_ok: true } }, "evidence: unexpected"],
    [{ kind: "status", status: { contract_ok: false } }, "evidence: unexpected"],
    [{ kind: "outcome", outcome: "timeout" }, "pass"],
    [{ kind: "outcome", outcome: "forbidden" }, "evidence: unexpected"],
    [{ kind: "verdict", verdict: "converged" }, "evidence: unexpected"],
    [{ kind: "panel", title: "Errors" }, "unknown"],
  ])("%j gives %s", (expectation, expected) => expect(outcome(judged([{ ...expectation, place }]))).toBe(expected));

  test("the first broken link is named", () => {
    const wrong = { kind: "outcome", outcome: "forbidden", place };
    expect(judged([page(), wrong], [], { seen: { ...seen, touched: [0] } }).brokenLink).toBe("wire");
    expect(judged([page(), wrong]).brokenLink).toBe("evidence");
  });

  test("a fault that touched nothing fails even a control", () => {
    expect(outcome(judged([quiet()], [], { seen: { ...seen, touched: [0] } }))).toBe("wire: untouched");
  });

  test("a rule that failed to evaluate is never a pass, unless it is out of scope", () => {
    const failures = [{ rule: 3, at: 12 * MIN, message: "duplicate series" }];
    expect(outcome(judged([page()], [paged()], { failures }))).toBe("rule: error");
    expect(outcome(judged([page()], [paged()], { failures, outOfScope: new Set([3]) }))).toBe("pass");
  });

  test("nothing to go on is not a pass", () => {
    expect(judged([]).status).toBe("unknown");
    expect([worstStatus(["pass", "unknown"]), worstStatus(["unknown", "fail"])]).toEqual(["unknown", "fail"]);
  });

  test("the worst timing is the one reported", () => {
    const at = (minute) => judged([page()], [paged({ to: { "service-page": minute } })]);
    expect(worstJudgement([at(14), at(20), at(15)]).checks[0].after).toBe(10 * MIN);
    expect(worstJudgement([at(14), at(30), at(20)]).status).toBe("fail");
  });

  test("a page must arrive all week, and a ticket at some time of it", () => {
    const week = (expectation, make) =>
      worstInWeek([judged([expectation], [make()]), judged([expectation], [make({ to: {} })], { period: "night" })]);
    expect(week(page(), paged)).toMatchObject({ brokenLink: "route", record: { period: "night" } });
    expect(week(ticket(), ticketed).status).toBe("pass");
  });

  test("a result gives times in seconds from the start", () => {
    expect(scenarioResult(judged([page()], [paged()]))).toMatchObject({
      alerts: [{ name: "Down", firedAt: 780, resolvedAt: 2520 }],
      notifications: [{ receiver: "service-page", alert: "Down", status: "firing", at: 840 }],
      expectations: [{ expected: "page service", after: 240 }],
    });
  });
});

describe("what was seen", () => {
  const check = (from, to, more) => ({ type: "check", startedAt: from * MIN, at: to * MIN, vantage: "a", ...more });
  const green = { live: true, ready: true, contract_ok: true, synthetic_ok: true, outcome: "ok" };
  const red = { ...green, contract_ok: null, synthetic_ok: false, outcome: "timeout" };
  const of = (events, plan = planOf([])) => seenIn({ events, exchanges: { kinds: [], kind: [], end: [] } }, plan);

  test("the statuses are from the last check that the fault outlasted", () => {
    const events = [check(9, 9, green), check(39, 39.1, red), check(39.9, 40.1, green), check(50, 50, green)];
    expect(of(events).statuses).toEqual({ live: true, ready: true, contract_ok: null, synthetic_ok: false });
    expect(of(events, planOf([], { disturbances: [] })).statuses.synthetic_ok).toBe(true);
    expect(of([check(9, 9, green)]).statuses.live).toBe(null);
  });

  test("a refusal that the probe asked for is no outcome, nor is one after the end", () => {
    const kinds = [
      { layer: "http", actor: "probe", outcome: "auth_invalid_token" },
      { layer: "http", actor: "agent", outcome: "forbidden" },
      { layer: "client", actor: "agent", outcome: "timeout" },
    ];
    const recording = {
      duration: 5,
      events: [check(0, 0, green)],
      exchanges: { kinds, kind: [0, 1, 2], end: [1, 2, 6] },
    };
    expect(seenIn(recording, planOf([])).outcomes).toEqual(["ok", "forbidden"]);
  });

  test("one failing vantage point is enough", () => {
    expect(of([check(20, 20, red), check(20, 21, { ...green, vantage: "b" })]).statuses.synthetic_ok).toBe(false);
  });

  test("the verdict is the worst agent's last", () => {
    const audit = (agent, verdict) => ({ type: "audit", agent, verdict });
    expect(of([audit("a", "incomplete"), audit("b", "stale"), audit("a", "converged")]).verdict).toBe("stale");
  });
});

describe("a caveat", () => {
  const statusWith = (about, expectations, alerts, more) =>
    judged(expectations, alerts, { caveats: [{ about, reason: { kind: "no_check" }, ...more }] }).status;
  const wrongStatuses = { kind: "status", status: { live: false, ready: false }, place };

  test.each([
    ["run", [page()], [paged()], "unknown"],
    ["run", [page()], [], "unknown"],
    ["failure", [page()], [paged()], "pass"],
    ["failure", [page()], [], "unknown"],
    ["ending", [page()], [paged()], "unknown"],
    ["ending", [quiet()], [paged()], "fail"],
    ["cause", [page()], [paged()], "unknown"],
    ["silence", [page()], [paged()], "pass"],
    ["silence", [page()], [paged({ to: {} })], "fail"],
    ["quiet", [quiet()], [], "unknown"],
    ["quiet", [quiet()], [paged()], "fail"],
    ["delivery", [page()], [paged()], "pass"],
  ])("about %s (case %#)", (about, expectations, alerts, status) => {
    expect(statusWith(about, expectations, alerts)).toBe(status);
  });

  test("alone lets a notification pass that was due and not seen", () => {
    const due = paged();
    due.sent[0].isInferred = true;
    expect(outcome(judged([page()], [due]))).toBe("receiver: undelivered");
    expect(statusWith("delivery", [page()], [due])).toBe("unknown");
    expect(statusWith("assumed_delivery", [page()], [due])).toBe("pass");
  });

  test("about a rule leaves an untested check untested", () => {
    const caveats = [{ about: "quiet", urgency: "ticket", reason: { kind: "no_check" } }];
    expect(judged([page(), quiet("workflow")], [paged()], { routed: false, caveats }).status).toBe("pass");
  });

  test("is not needed to leave a status unknown that no check saw", () => {
    const statuses = { live: null, ready: null, contract_ok: null, synthetic_ok: null };
    const { record } = judged([wrongStatuses], []);
    expect(judged([wrongStatuses], [], { seen: { ...record.seen, statuses } }).status).toBe("unknown");
  });

  test("about one status excuses no other", () => {
    expect(statusWith("observation", [wrongStatuses], [], { status: "live" })).toBe("fail");
    expect(statusWith("observation", [{ ...wrongStatuses, status: { live: false } }], [], { status: "live" })).toBe(
      "unknown",
    );
  });
});

describe("a problem in the stack", () => {
  const given = (link, isCertain, more, expectations, alerts) =>
    outcome(
      judged(expectations, alerts, { caveats: stackCaveats({ link, isCertain, problem: { message: "m" }, ...more }) }),
    );

  test.each([
    ["evidence", true, {}, "evidence: unscraped", "evidence: unscraped"],
    ["rule", true, {}, "rule: unloaded", "rule: unloaded"],
    ["route", true, {}, "route: unsent", "pass"],
    ["rule", false, {}, "unknown", "unknown"],
    ["receiver", false, {}, "unknown", "pass"],
    ["rule", true, { rules: [0] }, "rule: unloaded", "pass"],
    ["rule", true, { rules: [5] }, "pass", "pass"],
    ["receiver", true, { receivers: ["service-page"] }, "receiver: undelivered", "pass"],
    ["receiver", false, { receivers: ["chat"] }, "pass", "pass"],
  ])("at the %s, certain: %s, %j", (link, isCertain, more, ofPage, ofQuiet) => {
    expect(given(link, isCertain, more, [page()], [paged()])).toBe(ofPage);
    expect(given(link, isCertain, more, [quiet()], [])).toBe(ofQuiet);
  });

  test.each([true, false])("leaves the pass that another rule earns (certain: %s)", (isCertain) => {
    expect(given("rule", isCertain, { rules: [0] }, [page()], [paged(), paged({ rule: 1, at: 14 })])).toBe("pass");
  });

  test("hides no gap that lies before it", () => {
    expect(given("route", true, {}, [page()], [])).toBe("rule: never");
  });
});
