import { describe, expect, test } from "vitest";
import { worstStatus } from "../../src/check/judge/check-result.js";
import { excerptOf } from "../../src/report/failures.js";
import { githubAnnotations } from "../../src/report/github.js";
import { junitReport } from "../../src/report/junit.js";
import { markdownReport } from "../../src/report/markdown.js";
import { scenarioResult } from "../../src/report/result.js";
import { terminalReport } from "../../src/report/terminal.js";
import { alert, judged, missingInput, page, quiet } from "../check/judge/records.js";

const passed = scenarioResult(judged([page()], [alert({ at: 13, to: { "service-page": 14 } })]));
const noisy = scenarioResult(judged([quiet()], [alert({ at: 13 })]));
const detail = {
  file: "/repo/alerts/a,b.yml",
  line: 5,
  column: 9,
  length: 2,
  source: "  expr: up == 2",
  message: "100% flat",
};
const silent = scenarioResult(judged([page()]));
silent.expectations[0].details = [detail];
const unknown = scenarioResult(judged([page()], [], { caveats: [missingInput] }));
const known = { ...silent, baseline: { state: "known", message: "No probe yet", place: { file: "gaps.yaml" } } };

const reportOf = (scenarios, findings = []) => ({
  status: worstStatus(scenarios.map(({ status }) => status)),
  findings,
  notes: ["Intervals: scrape 1m."],
  scenarios,
  rules: [{ alert: "Down", state: "exercised" }],
});
const many = (result, count, prefix) =>
  Array.from({ length: count }, (_, i) =>
    ["2025-11-25", "2026-07-28"].map((protocol) => ({ ...result, name: `${prefix}-${i}`, protocol })),
  ).flat();

const HOSTILE = '</details><img src=x> | `a` ``` \x1b[2J\n::stop-commands::x & "q"';
const hostile = reportOf([{ ...scenarioResult(judged([quiet()], [alert({ at: 13, name: HOSTILE })])), name: HOSTILE }]);

describe("the terminal", () => {
  test("is short when a large library is green", () => {
    const text = terminalReport(reportOf(many(passed, 75, "fault")));
    expect(text.split("\n").length).toBeLessThan(10);
    expect(text).toContain("75 of 75 faults caught in time, the slowest in 4m");
    expect(text).toMatch(/150 runs of 75 scenarios: 150 passed\n$/);
  });

  test("tells of a failure once for both protocols, and of one noisy rule once for all controls", () => {
    const text = terminalReport(
      reportOf([...many(silent, 38, "fault"), ...many(noisy, 12, "control"), ...many(passed, 25, "fine")]),
    );
    expect(text.match(/the chain broke/g)).toHaveLength(39);
    expect(text.match(/\^\^/g)).toHaveLength(3);
    expect(text).toContain("38 reaching nobody");
  });

  test("gathers a first run's gaps by their reason, and leaves the quiet passes out of a long table", () => {
    const gap = scenarioResult(judged([page()]));
    Object.assign(gap.expectations[0], {
      reason: "only a probe sees it",
      remedy: { message: "with a probe", place: {} },
    });
    const report = reportOf([...many(gap, 40, "fault"), ...many(scenarioResult(judged([quiet()])), 30, "control")]);
    const text = terminalReport(report);
    expect(text.match(/only a probe sees it/g)).toHaveLength(4);
    expect(text).toContain("\n    fault-39: with a probe\n");
    expect(text).toContain("✓ 30 more, in which nobody need be told");
    expect(terminalReport(report, true).match(/only a probe sees it|control-\d+/g)).toHaveLength(70);
    expect(markdownReport(report).match(/only a probe sees it/g)).toHaveLength(11);
  });

  test("tells once of an input that leaves many scenarios unknown", () => {
    expect(terminalReport(reportOf(many(unknown, 20, "fault"))).match(/^\? .*: unknown$/gm)).toHaveLength(1);
  });

  test("names the protocol where only one fails, and shows the worse in the table", () => {
    const text = terminalReport(reportOf([passed, { ...silent, protocol: "2026-07-28" }]));
    expect(text).toContain("✗ outage on 2026-07-28: the chain broke at the rule");
    expect(text).toMatch(/✗ outage +page service +nobody +fail \(rule: never\)/);
  });

  test("puts findings first", () => {
    expect(terminalReport(reportOf([silent], [detail]))).toMatch(/^1 finding before any scenario ran\n.*100% flat/);
  });

  test("lets no text steer it", () => expect(terminalReport(hostile)).not.toContain("\x1b"));

  test("keeps carets under their text in a long line, and after tabs", () => {
    const source = `\texpr: ${"a + ".repeat(60)}\tculprit${" + b".repeat(60)}`;
    const [, line, carets] = excerptOf({ ...detail, source, column: source.indexOf("culprit") + 1, length: 7 });
    expect(line.slice(carets.indexOf("^"), carets.length)).toBe("culprit");
    expect([line.length < 120, carets.indexOf("\t")]).toEqual([true, line.indexOf("\t")]);
  });
});

test("JUnit tells failures, unknowns and known gaps apart", () => {
  const xml = junitReport(reportOf([passed, silent, unknown, known]));
  expect(xml).toContain('tests="4" failures="1" errors="1" skipped="1"');
  expect(xml.match(/<(failure|error|skipped) /g)).toEqual(["<failure ", "<error ", "<skipped "]);
});

test("text stays text in JUnit and Markdown", () => {
  const xml = junitReport(hostile);
  expect(xml).not.toMatch(/<img|&(?!#\d+;)|"q"/);
  expect(xml).not.toContain("\x1b");
  const outsideCode = markdownReport(hostile).replace(/^````text\n.*?\n````$/gms, "");
  expect(outsideCode).not.toMatch(/<img|`/);
  const rows = outsideCode.split("\n").filter((line) => line.startsWith("|"));
  expect(rows.map((row) => row.split("|").length)).toEqual([9, 9, 9]);
});

test("a GitHub annotation sits on the rule's line, if that is in the repository", () => {
  expect(githubAnnotations(reportOf([silent, known], [detail]), "/repo").split("\n")).toEqual([
    "::warning file=alerts/a%2Cb.yml,line=5,col=9,title=mcp-firedrill::100%25 flat",
    expect.stringMatching(
      /^::error file=alerts\/a%2Cb\.yml,line=5,col=9,title=outage.*%3A the chain.*::page service: .*%0A/,
    ),
    "",
  ]);
  expect(githubAnnotations(reportOf([silent]), "/other")).toMatch(/^::error title=/);
  expect(githubAnnotations(hostile, "/repo").trim().split("\n")).toHaveLength(1);
});
