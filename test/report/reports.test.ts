import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { worstStatus } from "../../src/check/judge/check-result.js";
import { excerptOf } from "../../src/report/failures.js";
import { githubAnnotations } from "../../src/report/github.js";
import { htmlReport } from "../../src/report/html/page.js";
import { junitReport } from "../../src/report/junit.js";
import { markdownReport } from "../../src/report/markdown.js";
import { scenarioResult } from "../../src/report/result.js";
import { terminalReport } from "../../src/report/terminal.js";
import { alert, judged, missingInput, page, place, quiet } from "../check/judge/records.js";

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
  changes: [],
  open: [],
  notes: ["Intervals: scrape 1m."],
  scenarios,
  rules: [{ alert: "Down", state: "exercised" }],
});
const many = (result, count, prefix) =>
  Array.from({ length: count }, (_, i) =>
    ["2025-11-25", "2026-07-28"].map((protocol) => ({ ...result, name: `${prefix}-${i}`, protocol })),
  ).flat();

const lineCount = (text) => text.trimEnd().split("\n").length;
const PATCH = "--- a/rules.yml\n+++ b/rules.yml\n@@ -7 +7 @@\n-  for: 20m\n+  for: 5m\n";
const change = {
  file: "rules.yml",
  line: 7,
  summary: "Shorten `for` of Down",
  patch: PATCH,
  closes: ["outage", "other"],
  told: [240, 420].map((after) => ({ scenario: "outage", urgency: "page", after })),
};
const advice = { changes: [change], open: ["a", "b"].map((scenario) => ({ scenario, needs: "Deploy `monitor`" })) };
const regressed = { ...silent, name: "was-caught", regression: { message: "page service in 4m", place } };
/** Each has a cause of its own. */
const lateOnes = (count, name = "Slow") =>
  Array.from({ length: count }, (_, i) => ({
    ...scenarioResult(judged([page()], [alert({ at: 30, name: `${name}${i}` })])),
    name: `${name}-${i}`,
  }));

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
      true,
    );
    expect(text.match(/the chain broke/g)).toHaveLength(39);
    expect(text.match(/\^\^/g)).toHaveLength(38);
    expect(text).toContain("38 reaching nobody");
  });

  test("gives a first run's gaps as one entry for each cause, and each in full when verbose", () => {
    const report = reportOf([...many(silent, 40, "fault"), ...many(noisy, 30, "control")]);
    const text = terminalReport(report);
    expect(text).toMatch(/^✗ 70 of 70 scenarios failed\n/);
    expect(text.match(/^✗ .*/gm).slice(1)).toEqual([
      "✗ No page for 40 faults",
      "✗ Down fires when it should stay quiet",
    ]);
    expect(text).toContain("add --verbose");
    expect(terminalReport(report, true).match(/^✗ (fault|control)-\d+ +(page|quiet)/gm)).toHaveLength(70);
  });

  test("asks once about an input that leaves many scenarios unknown", () => {
    const other = { ...missingInput, reason: { ...missingInput.reason, selector: "pool_size" } };
    const twice = scenarioResult(judged([page()], [], { caveats: [other] }));
    const text = terminalReport(reportOf([...many(twice, 7, "pool"), ...many(unknown, 20, "fault")]));
    expect(text.match(/^\? .*/gm)).toEqual([
      "? 27 of 27 scenarios could not be decided",
      "? Does a fault of this server move kube_pod_info?",
      "? Does a fault of this server move pool_size?",
    ]);
  });

  test("never passes 50 rows, and loses no section, whatever the report holds", () => {
    const size = fc.constantFrom(0, 1, 3, 6, 60);
    const sizes = fc.tuple(size, size, size, size, size, size);
    fc.assert(
      fc.property(sizes, fc.constantFrom(1, 40, 900), fc.constantFrom(60, 80, 120), (counts, length, width) => {
        const [late, unknowns, news, knowns, advised, remarks] = counts;
        const long = "word\n".repeat(length);
        const report = {
          ...reportOf(
            [
              passed,
              ...lateOnes(late, long),
              ...many(unknown, unknowns, long),
              ...many(regressed, news, "r"),
              ...many(known, knowns, "k"),
            ],
            Array(remarks).fill({ ...detail, message: long }),
          ),
          notes: Array(remarks).fill(long),
          changes: Array(advised).fill({ ...change, summary: long, patch: PATCH.repeat(length) }),
          open: Array.from({ length: advised }, (_, i) => ({ scenario: long, needs: `${i} ${long}` })),
        };
        const text = terminalReport(report, false, width);
        const rows = text
          .trimEnd()
          .split("\n")
          .map((line) => Math.ceil(line.length / width) || 1);
        expect(rows.reduce((a, b) => a + b)).toBeLessThanOrEqual(50);
        expect([/^Best changes/m.test(text), /findings? before/.test(text)]).toEqual([advised > 0, remarks > 0]);
        expect(markdownReport(report).length).toBeLessThan(65_536);
        expect(githubAnnotations(report, "/repo").split("\n").length - 1).toBeLessThanOrEqual(10);
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  test("explains a named scenario in full, with its patch, however many findings there are", () => {
    const few = terminalReport({ ...reportOf([silent]), ...advice });
    expect(few).toMatch(/\^\^[\s\S]*\| \+ {2}for: 5m/);
    expect(few).not.toContain("--verbose");
    const crowded = terminalReport(reportOf([silent], Array(80).fill({ message: "odd" })));
    expect(crowded).toMatch(/\^\^[\s\S]*80 findings[\s\S]*… and \d+ more[\s\S]*--verbose/);
    expect(lineCount(crowded)).toBeLessThanOrEqual(50);
    expect(terminalReport(reportOf([known]))).toMatch(/\^\^[\s\S]*No probe yet/);
  });

  test("pairs each of two owners with its own receiver and time", () => {
    const both = judged([page(), page({ owner: "workflow" })], [alert({ at: 13, to: { "workflow-page": 16 } })]);
    expect(terminalReport(reportOf([scenarioResult(both)]))).toMatch(
      /outage +page service +nobody +fail.*\n +page workflow +workflow-page +6m +Down\n/,
    );
  });

  test("names the protocol where only one fails, and shows the worse in the table", () => {
    const text = terminalReport(reportOf([passed, { ...silent, protocol: "2026-07-28" }]));
    expect(text).toContain("✗ outage on 2026-07-28: the chain broke at the rule");
    expect(text).toMatch(/✗ outage +page service +nobody +fail \(rule: never\)/);
  });

  test("lets no text steer it", () => expect(terminalReport(hostile)).not.toContain("\x1b"));

  test("keeps carets under their text in a long line, and after tabs", () => {
    const source = `\texpr: ${"a + ".repeat(60)}\tculprit${" + b".repeat(60)}`;
    const [, line, carets] = excerptOf({ ...detail, source, column: source.indexOf("culprit") + 1, length: 7 });
    expect(line.slice(carets.indexOf("^"), carets.length)).toBe("culprit");
    expect([line.length < 120, carets.indexOf("\t")]).toEqual([true, line.indexOf("\t")]);
  });
});

test.each([
  ["the terminal", terminalReport],
  ["Markdown", markdownReport],
  ["the page", (report) => htmlReport(report).split("<main>")[1]],
])("%s has what is new, the gaps, the questions and the changes, in that order", (_, format) => {
  const scenarios = [...many(unknown, 6, "unsure"), ...many(silent, 6, "fault"), regressed];
  const text = format({ ...reportOf(scenarios, [detail]), ...advice });
  const parts = [
    "New since the baseline: 1 scenario",
    "before: page service in 4m",
    "Gaps, the worst first: 6 scenarios, 1 cause",
    "Open questions: 1",
    "closes 2 gaps, with a page in at most 7m",
    "What the other gaps need",
    "100% flat",
  ];
  expect(text).toMatch(new RegExp(parts.join(".*"), "s"));
});

test("Markdown has each patch as a diff", () => {
  expect(markdownReport({ ...reportOf([silent]), ...advice })).toMatch(
    /<code>for<\/code>.*\n\n {2}```diff\n[\s\S]* {2}\+ {2}for: 5m\n/,
  );
});

test("GitHub gets the ten worst causes, and a count of the rest", () => {
  const lines = githubAnnotations(reportOf([...lateOnes(14), regressed], [detail]), "/repo")
    .trim()
    .split("\n");
  expect(lines).toHaveLength(10);
  expect([lines[0], lines[9]]).toEqual([expect.stringContaining("was-caught"), expect.stringContaining("6 more")]);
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
    expect.stringMatching(
      /^::error file=alerts\/a%2Cb\.yml,line=5,col=9,title=No page.*::In outage.*%0Apage service: /,
    ),
    "::warning file=alerts/a%2Cb.yml,line=5,col=9,title=mcp-firedrill::100%25 flat",
    "",
  ]);
  expect(githubAnnotations(reportOf([silent]), "/other")).toMatch(/^::error title=/);
  expect(githubAnnotations(hostile, "/repo").trim().split("\n")).toHaveLength(1);
});
