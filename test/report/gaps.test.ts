import { expect, test } from "vitest";
import { compareWithBaseline, pastOfRegression } from "../../src/check/result/baseline.js";
import { parseBaseline } from "../../src/check/result/baseline-file.js";
import { byCause, gapsOf } from "../../src/report/gaps.js";
import { scenarioResult } from "../../src/report/result.js";
import { codeSpans } from "../../src/report/text.js";
import { regressionNote } from "../../src/report/words/baseline.js";
import { alert, judged, MIN, page, quiet, ticket } from "../check/judge/records.js";

const run = (name, expected, alerts = [], more = {}) => ({
  ...scenarioResult(judged([expected], alerts)),
  name,
  ...more,
});
const impact = (share, seenAt = "edge") => ({ impact: { share, seenAt } });
const groups = (results) => byCause(gapsOf(results)).map((gaps) => gaps.map(({ result }) => result.name));

test("harm puts new before old, a page before a ticket, nobody before late, and every call before a few", () => {
  const results = [
    run("new ticket", ticket(), [], { regression: {} }),
    run("every call", page(), [], impact(1)),
    run("a few calls", page(), [], impact(0.05)),
    run("late", page(), [alert({ at: 30, to: { "service-page": 31 } })], impact(1)),
    run("noise", quiet(), [alert({ at: 13 })]),
    run("ticket", ticket(), [], impact(1)),
    run("known", page(), [], { baseline: { state: "known" }, ...impact(1) }),
  ];
  expect(gapsOf(results.toReversed()).map(({ result }) => result)).toEqual(results);
});

test("faults share an entry by their cause, whatever their messages say", () => {
  const results = [
    run("a", page(), [], impact(1)),
    run("b", page({ within: 5 * MIN, alert: "Other" }), [], impact(0.5)),
    run("c", page(), [], impact(0.7, "http")),
    run("d", page(), [alert({ at: 30 })]),
    run("e", page(), [alert({ at: 35 })]),
    run("f", page(), [alert({ at: 35, name: "Slow" })]),
  ];
  expect(groups([...results, { ...results[3], name: "a" }])).toEqual([["a", "b"], ["c"], ["d", "e"], ["f"]]);
});

test.each([
  ["detection: { outage: { page service: 4m } }", "page service in 4m"],
  [
    "gaps: { outage: { reason: x, unmet: { page service: route } } }",
    "a known gap, with page service broken at the route",
  ],
  ["gaps: {}", "no gap in the baseline"],
  ["gaps: { outage: { reason: x } }", undefined],
  ["gaps: { outage: { reason: x, expires: 2020-01-01 } }", undefined],
])("against %s, a silent run used to be: %s", (text, message) => {
  const [result, baseline] = [run("outage", page()), parseBaseline({ file: "b.yaml", text })];
  const past = pastOfRegression(result, baseline, compareWithBaseline(result, baseline, "2027-01-01", MIN));
  expect(past && regressionNote(past).message).toBe(message);
});

test("only a message's own backticks make code", () => {
  expect(codeSpans("shorten `for`, not `skip: []`")).toEqual(["shorten ", "for", ", not ", "skip: []", ""]);
  for (const text of ["up{a=`x`, b=`y`} is empty", "a ` b ` c", "``` x ```"]) expect(codeSpans(text)).toEqual([text]);
});
