import { describe, expect, test } from "vitest";
import { compareWithBaseline, effectiveStatus } from "../../../src/check/result/baseline.js";
import { baselineSource, parseBaseline, updatedBaseline } from "../../../src/check/result/baseline-file.js";
import { scenarioResult } from "../../../src/report/result.js";
import { alert, judged, MIN, page, quiet } from "../judge/records.js";

const pagedAt = (minute) =>
  scenarioResult(judged([page()], [alert({ at: minute - 0.5, to: { "service-page": minute } })]));
const silent = scenarioResult(judged([page()]));
const misrouted = scenarioResult(judged([page()], [alert({ at: 12, to: { chat: 13 } })]));
const source = (text) => ({ file: "gaps.yaml", text });

function against(text, result) {
  const baseline = compareWithBaseline(result, parseBaseline(source(text)), "2027-03-01", MIN);
  return `${effectiveStatus({ ...result, baseline })}: ${baseline?.state}`;
}

describe("against a baseline", () => {
  const gap = (more = "") => `gaps:\n  outage: { reason: No probe yet, ${more} }`;
  const took = (time) => `detection:\n  outage: { page service: ${time} }`;

  test.each([
    ["an empty file", "", silent, "fail: undefined"],
    ["a known gap", gap(), silent, "known: known"],
    ["on its last day", gap("expires: 2027-03-01"), silent, "known: known"],
    ["past its expiry", gap("expires: 2027-02-28"), silent, "fail: expired"],
    ["on another protocol", gap("protocols: [2026-07-28]"), silent, "fail: undefined"],
    ["a closed gap", gap(), pagedAt(14), "pass: closed"],
    ["a break earlier in the chain", gap("unmet: { page service: route }"), silent, "fail: worse"],
    ["a break later in the chain", gap("unmet: { page service: rule }"), misrouted, "known: known"],
    [
      "another expectation",
      gap("unmet: { page service: rule }"),
      scenarioResult(judged([quiet()], [alert({ at: 1 })])),
      "fail: worse",
    ],
    [
      "a rule that fails to evaluate",
      gap(),
      scenarioResult(judged([page()], [], { failures: [{ rule: 0, at: 0 }] })),
      "fail: worse",
    ],
    ["one evaluation slower", took("2m"), pagedAt(13), "pass: undefined"],
    ["a quarter slower", took("8m"), pagedAt(20), "pass: undefined"],
    ["clearly slower", took("4m"), pagedAt(16), "fail: slower"],
    ["a late page that stops coming", `${gap()}\n${took("20m")}`, silent, "fail: slower"],
    ["a scenario named like a property", gap(), { ...silent, name: "constructor" }, "fail: undefined"],
  ])("%s", (_, text, result, expected) => expect(against(text, result)).toBe(expected));

  test("a newer format is refused", () => {
    expect(() => parseBaseline(source("format: 2"))).toThrow(/gaps\.yaml:1:1/);
  });
});

describe("updating a baseline", () => {
  test("a new one knows of what it was written from", () => {
    const results = [silent, { ...pagedAt(14), protocol: "2026-07-28" }, { ...pagedAt(14), name: "other" }];
    const { text } = updatedBaseline(baselineSource("no-such-file.yaml", true), results);
    expect(results.map((result) => against(text, result))).toEqual([
      "known: known",
      "pass: undefined",
      "pass: undefined",
    ]);
    expect(parseBaseline(source(text)).value).toMatchObject({
      gaps: { outage: { protocols: ["2025-11-25"], unmet: { "page service": "rule" } } },
      detection: { other: { "page service": 4 * MIN } },
    });
  });

  test("reasons, expiries, comments and other scenarios stay, and a closed gap goes", () => {
    const before = `# Reviewed each quarter.
gaps:
  # Ask the identity team.
  outage:
    reason: No probe yet # soon
    expires: 2027-06-30
    unmet:
      page service: rule # since March
  closed: { reason: Was blind }
  unselected: { reason: Not run today }
detection:
`;
    const { text } = updatedBaseline(source(before), [misrouted, { ...pagedAt(14), name: "closed" }]);
    expect(text).toBe(
      `${before.replace("service: rule", "service: route").replace(/ {2}closed.*\n/, "")}  outage:\n    anyone: 3m\n  closed:\n    page service: 4m\n`,
    );
    expect(updatedBaseline(source(text), [misrouted]).text).toBe(text);
  });

  test("in a gap, the alert that tells someone else can't be weakened either", () => {
    const ticketAt = (at) =>
      scenarioResult(judged([page()], [alert({ at, severity: "ticket", to: { chat: at + 1 } })]));
    const { text } = updatedBaseline(source(""), [ticketAt(14)]);
    expect(parseBaseline(source(text)).value.detection).toEqual({ outage: { anyone: 5 * MIN } });
    expect([ticketAt(14), ticketAt(24), silent].map((result) => against(text, result))).toEqual([
      "known: known",
      "fail: slower",
      "fail: slower",
    ]);
  });

  test("an empty file can be updated", () => {
    expect(against(updatedBaseline(source("# Nothing yet.\n"), [silent]).text, silent)).toBe("known: known");
  });
});
