import { counted } from "../base/counted.js";
import { printable } from "../base/printable.js";
import { listed } from "../base/words.js";
import { COLUMNS, type CoverageRow, coverageCells, coverageRows, tally } from "./coverage.js";
import { digestOf, type Entry, type Section } from "./digest.js";
import { accountOf, failuresOf, withNext } from "./failures.js";
import { comment, folded, grid, LONGEST_LINE, MARKS, text } from "./markdown-parts.js";
import type { Report } from "./result.js";
import { closedGaps, coverageLine, ruleLines, verdictOf } from "./summary.js";
import { clipped } from "./text.js";

/** The rest of a section is folded away. */
const IN_VIEW = 5;
const MOST_ENTRIES = 30;

/** A summary for a pull request. It leads as the terminal does, and the details are folded away. */
export function markdownReport(report: Report): string {
  const rows = coverageRows(report.scenarios);
  const sections = digestOf(report);
  const open = rows.filter(({ standing }) => standing !== "pass");
  const passed = rows.filter(({ standing }) => standing === "pass");
  const head = [
    `## ${MARKS[report.status]} mcp-firedrill: ${verdictOf(rows)}`,
    text([...coverageLine(rows), tally(report.scenarios)].join(". ")),
    ...closedGaps(rows).map(text),
  ];
  const notes = [...report.notes, ...ruleLines(report, 10)].slice(0, MOST_ENTRIES).map((line) => `- ${text(line)}`);
  const foot = notes.length > 0 ? ["### What this rests on", notes.join("\n")] : [];
  const body = [
    ...sections.flatMap(sectionParts),
    ...(rows.length > 0 ? ["### Details"] : []),
    ...(open.length > 0 ? [folded(`Not passed: ${counted(open.length, "scenario")}`, table(open))] : []),
    ...(passed.length > 0 ? [folded(`Passed: ${counted(passed.length, "scenario")}`, table(passed))] : []),
    ...failuresOf(report.scenarios).map(({ title, results }) => folded(title, code(accountOf(results[0]!)))),
  ];
  return comment(head, body, foot);
}

function sectionParts({ title, entries }: Section): string[] {
  const rest = entries.slice(IN_VIEW, MOST_ENTRIES).map(item);
  if (entries.length > MOST_ENTRIES) rest.push(`- and ${entries.length - MOST_ENTRIES} more`);
  return [
    `### ${text(title)}`,
    ...entries.slice(0, IN_VIEW).map(item),
    ...(rest.length > 0 ? [folded(`${entries.length - IN_VIEW} more`, rest.join("\n\n"))] : []),
  ];
}

function item({ look, title, scenarios, remarks, patch }: Entry): string {
  const lines = [title && `<b>${text(title)}</b>`, text(listed(scenarios, 8)), ...remarks.map(withNext).map(text)];
  const diff = patch ? `\n\n${fenced(patch.trimEnd(), "diff").replace(/^/gm, "  ")}` : "";
  return `- ${MARKS[look]} ${lines.filter(Boolean).join("<br>")}${diff}`;
}

function table(rows: CoverageRow[]): string {
  const lines = rows.flatMap((row) =>
    coverageCells(row).map((cells, i) => [i === 0 ? MARKS[row.standing] : "", ...cells.map(text)]),
  );
  return grid(["", ...COLUMNS], lines);
}

function code(lines: string[]): string {
  return fenced(lines.map((line) => clipped(line, LONGEST_LINE)).join("\n"), "text");
}

function fenced(source: string, language: string): string {
  const body = printable(source.replaceAll("\r\n", "\n"));
  const fence = "`".repeat(Math.max(2, ...(body.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}${language}\n${body}\n${fence}`;
}
