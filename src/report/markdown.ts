import { counted } from "../base/counted.js";
import { printable } from "../base/printable.js";
import { listed } from "../base/words.js";
import { COLUMNS, type CoverageRow, coverageCells, coverageRows, tally } from "./coverage.js";
import { digestOf, type Entry, type Section } from "./digest.js";
import { accountOf, failuresOf, withNext } from "./failures.js";
import type { Report } from "./result.js";
import { closedGaps, coverageLine, ruleLines, verdictOf } from "./summary.js";
import { clipped, codeSpans } from "./text.js";

const MARKS = { pass: "✅", fail: "❌", unknown: "❓", known: "⚠️", change: "🔧", finding: "⚠️" };
/** A comment on a pull request holds 65,536 characters. */
const LONGEST = 64_000;
const LONGEST_LINE = 500;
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
  let room = LONGEST - [...head, ...foot].join("\n\n").length;
  const kept = body.filter((part) => {
    const fits = part.length + 2 <= room;
    if (fits) room -= part.length + 2;
    return fits;
  });
  const left = body.length - kept.length;
  const cut =
    left > 0 ? [`${counted(left, "part")} didn't fit in a comment. \`--html\` and \`--verbose\` have all.`] : [];
  return `${[...head, ...kept, ...cut, ...foot].join("\n\n")}\n`;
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
  return [["", ...COLUMNS], ["---", ...COLUMNS.map(() => "---")], ...lines]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}

function folded(title: string, body: string): string {
  return `<details><summary>${text(title)}</summary>\n\n${body}\n\n</details>`;
}

/** Character references mean the same in Markdown, in a table's cell and in HTML. */
function text(value: string): string {
  return codeSpans(clipped(printable(value).replace(/\s+/g, " ").trim(), LONGEST_LINE))
    .map((part) => part.replace(/[\\`*_[\]<>&|~#$!]/g, (character) => `&#${character.charCodeAt(0)};`))
    .map((part, i) => (i % 2 === 1 ? `<code>${part}</code>` : part))
    .join("");
}

function code(lines: string[]): string {
  return fenced(lines.map((line) => clipped(line, LONGEST_LINE)).join("\n"), "text");
}

function fenced(source: string, language: string): string {
  const body = printable(source.replaceAll("\r\n", "\n"));
  const fence = "`".repeat(Math.max(2, ...(body.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}${language}\n${body}\n${fence}`;
}
