// What matters most comes last, where the eye is when the command ends.
import { styleText } from "node:util";
import { counted } from "../base/counted.js";
import { printable } from "../base/printable.js";
import { effectiveStatus } from "../check/result/baseline.js";
import { byScenario, COLUMNS, type CoverageRow, coverageCells, coverageRows, tally } from "./coverage.js";
import { accountOf, excerptOf, failuresOf, GAPS_TITLE, gathered, indented, locatedMessage } from "./failures.js";
import { shownMessages } from "./messages.js";
import type { Report } from "./result.js";
import { closedGaps, coverageLine, ruleLines } from "./summary.js";

/** Past this many, failures and findings are brief. */
const IN_FULL = 3;
/** A longer table is left out when all of it is green. */
const SHORT_TABLE = 20;

const LOOKS = {
  pass: { mark: "✓", colour: "green" },
  fail: { mark: "✗", colour: "red" },
  unknown: { mark: "?", colour: "yellow" },
  known: { mark: "~", colour: "yellow" },
} as const;

/** `styleText` leaves text plain unless stdout is a terminal, and honours NO_COLOR. */
export function terminalReport(report: Report, isVerbose = false): string {
  const rows = coverageRows(report.scenarios);
  const failures = failuresOf(report.scenarios, isVerbose);
  const { alone, gaps } = gathered(failures, isVerbose ? Infinity : IN_FULL);
  const isBrief = (i: number): boolean => !isVerbose && i >= IN_FULL;
  const findings = report.findings.flatMap((finding, i) =>
    isBrief(i) ? [locatedMessage(finding)] : excerptOf(finding),
  );
  const isGreen = rows.every(({ standing }) => standing === "pass");
  const hasTable = isVerbose || !isGreen || rows.length <= SHORT_TABLE;
  const hints = [
    ...(isBrief(failures.length - 1) ? ["For every failure in full, add --verbose, or name one scenario."] : []),
    ...(hasTable ? [] : ["For the coverage table, add --verbose."]),
  ];
  const sections = [
    findings.length > 0
      ? [
          styled("yellow", `${counted(report.findings.length, "finding")} before any scenario ran`),
          ...plain(indented(findings)),
        ]
      : [],
    ...alone.map(({ title, results }, i) => {
      const { mark, colour } = LOOKS[effectiveStatus(results[0]!)];
      return [styled(colour, `${mark} ${title}`), ...plain(indented(accountOf(results[0]!, isBrief(i))))];
    }),
    gaps.length > 0 ? [styled("red", `✗ ${GAPS_TITLE}`), ...plain(indented(gaps))] : [],
    isVerbose ? messageLines(report) : [],
    hasTable ? table(rows, isVerbose || rows.length <= SHORT_TABLE) : [],
    [...ruleLines(report, isVerbose ? Infinity : 4), ...report.notes, ...hints].map((line) => styled("dim", line)),
    [
      ...plain([...closedGaps(rows), ...coverageLine(rows)]),
      styled(LOOKS[report.status].colour, tally(report.scenarios)),
    ],
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join("\n")}\n`)
    .join("\n");
}

/** Each line of a message stands behind a bar, so that none can pass for a line of the report. */
function messageLines({ scenarios }: Report): string[] {
  return [...byScenario(scenarios)].flatMap(([name, runs]) => {
    const lines = shownMessages(runs[0]!).flatMap(({ heading, fields }) => [
      heading,
      ...indented(fields.flatMap(([field, text]) => [field, ...text.split(/\r?\n/).map((line) => `| ${line}`)])),
    ]);
    return lines.length > 0 ? [styled("bold", `Messages in ${name}`), ...plain(indented(lines))] : [];
  });
}

/** Unless it is whole, one line stands for the passes in which nobody need be told. */
function table(all: CoverageRow[], isWhole: boolean): string[] {
  const rows = all.filter(({ standing, expected }) => isWhole || standing !== "pass" || expected);
  const rest = all.length - rows.length;
  const cells = [COLUMNS, ...rows.map(coverageCells)];
  const widths = COLUMNS.map((_, column) => Math.max(...cells.map((row) => row[column]!.length)));
  const [header, ...lines] = cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]!))
      .join("  ")
      .trimEnd(),
  );
  const marked = lines.map((line, i) => {
    const { mark, colour } = LOOKS[rows[i]!.standing];
    return `${styled(colour, mark)} ${printable(line)}`;
  });
  return [
    styled("bold", `  ${header}`),
    ...marked,
    ...(rest > 0 ? [`${styled("green", "✓")} ${rest} more, in which nobody need be told`] : []),
  ];
}

function styled(style: Parameters<typeof styleText>[0], text: string): string {
  return styleText(style, printable(text));
}

function plain(lines: string[]): string[] {
  return lines.map(printable);
}
