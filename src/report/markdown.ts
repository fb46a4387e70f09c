import { printable } from "../base/printable.js";
import { COLUMNS, coverageCells, coverageRows, tally } from "./coverage.js";
import { accountOf, excerptOf, failuresOf, GAPS_TITLE, gathered } from "./failures.js";
import type { Report } from "./result.js";
import { closedGaps, coverageLine, ruleLines } from "./summary.js";

const MARKS = { pass: "✅", fail: "❌", unknown: "❓", known: "⚠️" };
/** Past this many, failures are brief: a comment on a pull request holds 65,536 characters. */
const IN_FULL = 10;

/** A summary for a pull request. What needs no attention is folded away. */
export function markdownReport(report: Report): string {
  const rows = coverageRows(report.scenarios);
  const table = (wanted: typeof rows): string =>
    [
      ["", ...COLUMNS],
      ["---", ...COLUMNS.map(() => "---")],
      ...wanted.map((row) => [MARKS[row.standing], ...coverageCells(row).map(text)]),
    ]
      .map((cells) => `| ${cells.join(" | ")} |`)
      .join("\n");
  const open = rows.filter(({ standing }) => standing !== "pass");
  const passed = rows.filter(({ standing }) => standing === "pass");
  const known = rows.filter(({ standing }) => standing === "known");
  const { alone, gaps } = gathered(failuresOf(report.scenarios), IN_FULL);
  const sections = [
    `## ${MARKS[report.status]} mcp-firedrill: ${tally(report.scenarios)}`,
    ...[...coverageLine(rows), ...closedGaps(rows)].map(text),
    report.findings.length > 0 &&
      folded(`Findings: ${report.findings.length}`, code(report.findings.flatMap(excerptOf))),
    open.length > 0 && table(open),
    ...alone.map(({ title, results }, i) => folded(title, code(accountOf(results[0]!, i >= IN_FULL)))),
    gaps.length > 0 && folded(GAPS_TITLE, code(gaps)),
    known.length > 0 &&
      folded(
        `Known gaps: ${known.length}`,
        bullets(known.map(({ name, result }) => `${name}: ${result.baseline!.message}`)),
      ),
    passed.length > 0 && folded(`Passed: ${passed.length}`, table(passed)),
    bullets([...ruleLines(report, 10), ...report.notes]),
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}

function folded(title: string, body: string): string {
  return `<details><summary>${text(title)}</summary>\n\n${body}\n\n</details>`;
}

function bullets(lines: string[]): string {
  return lines.map((line) => `- ${text(line)}`).join("\n");
}

/** Character references mean the same in Markdown, in a table's cell and in HTML. */
function text(value: string): string {
  return printable(value)
    .replace(/\s+/g, " ")
    .replace(/[\\`*_[\]<>&|~#$!]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function code(lines: string[]): string {
  const body = printable(lines.join("\n"));
  const fence = "`".repeat(Math.max(2, ...(body.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}text\n${body}\n${fence}`;
}
