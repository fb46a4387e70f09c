// By default one screen, with the verdict first. `isVerbose` gives everything.
import { styleText } from "node:util";
import { counted } from "../base/counted.js";
import { printable } from "../base/printable.js";
import { listed } from "../base/words.js";
import { effectiveStatus } from "../check/result/baseline.js";
import { byScenario, COLUMNS, type CoverageRow, coverageCells, coverageRows, tally } from "./coverage.js";
import { digestOf, type Entry, MARKS, type Section } from "./digest.js";
import { accountOf, excerptOf, type Failure, failuresOf, indented, locatedMessage, withNext } from "./failures.js";
import { shownMessages } from "./messages.js";
import type { Report } from "./result.js";
import { type Block, fitted, heightOf, wrapped } from "./screen.js";
import { closedGaps, coverageLine, ruleLines, verdictOf } from "./summary.js";

export const HEIGHT = 50;
const NARROWEST = 60;
export const WIDEST = 120;
/** Up to this many failed scenarios are told in full, if they fit. So are the known gaps of a run of this many. */
const FEW = 5;
/** A longer table is left out. */
const SHORT_TABLE = 20;

export const COLOURS = {
  pass: "green",
  fail: "red",
  unknown: "yellow",
  known: "yellow",
  change: "green",
  finding: "yellow",
} as const;

const SHARES: Record<Section["kind"], number> = {
  new: 6,
  open: 5,
  known: 1,
  questions: 2,
  changes: 3,
  needs: 2,
  findings: 1,
};
const OF_RUNS: Section["kind"][] = ["new", "open", "known", "questions"];

/** `styleText` leaves text plain unless stdout is a terminal, and honours NO_COLOR. */
export function terminalReport(report: Report, isVerbose = false, columns = WIDEST): string {
  const rows = coverageRows(report.scenarios);
  const colour = COLOURS[report.status];
  const head = [styled(colour, `${MARKS[report.status]} ${verdictOf(rows)}`)];
  const foot = [styled(colour, tally(report.scenarios))];
  const lines = isVerbose
    ? everything(report, rows, head, foot)
    : oneScreen(report, rows, head, foot, Math.max(NARROWEST, Math.min(WIDEST, columns)));
  return `${lines.join("\n")}\n`;
}

function everything(report: Report, rows: CoverageRow[], head: string[], foot: string[]): string[] {
  const sections = digestOf(report).filter(({ kind }) => !OF_RUNS.includes(kind));
  const paragraphs = [
    head,
    ...failuresOf(report.scenarios, true).map(failureLines),
    messageLines(report),
    table(rows),
    ...sections.map(({ title, entries }) => [styled("bold", title), ...entries.flatMap(wholeEntry)]),
    [...ruleLines(report, Infinity), ...report.notes].map((line) => styled("dim", line)),
    [...plain([...closedGaps(rows), ...coverageLine(rows)]), ...foot],
  ];
  return paragraphs.filter((lines) => lines.length > 0).flatMap((lines, i) => (i > 0 ? ["", ...lines] : lines));
}

/** Only `sections` and the notes can be cut short, and not even those where it `isRigid`. */
interface Layout {
  accounts: string[];
  sections: Block[];
  table: string[];
  isRigid: boolean;
}

function oneScreen(report: Report, rows: CoverageRow[], verdict: string[], foot: string[], width: number): string[] {
  const summary = [...coverageLine(rows), ...closedGaps(rows)].flatMap((line) => wrapped("  ", line, width, 2));
  const head = [...verdict, ...plain(summary), ""];
  const dim = (text: string): string[] => wrapped("", text, width, 2, "  ").map((line) => styled("dim", line));
  // What was left untested comes before nearly all else, and the rules' states only where nothing is cut.
  const notes = (withRules: boolean): Block => ({
    items: [...report.notes, ...(withRules ? ruleLines(report, 4) : [])].map(dim),
    share: 6,
    rest: (count) => styled("dim", `… and ${counted(count, "more note")}`),
  });
  const toFix =
    report.changes.length > 0 ? dim("`mcp-firedrill fix` prints the patches, and with --write applies them.") : [];
  const hint = dim("For details, name a scenario, or add --verbose.");
  const render = ({ accounts, sections, table, isRigid }: Layout, isAll: boolean): string[] | undefined => {
    const end = [...toFix, ...(isAll ? [] : hint), ...foot];
    const room = HEIGHT - heightOf([...head, ...accounts, ...table, ...end], width);
    const { blocks, isWhole } = fitted([...sections, notes(isRigid)], room, width);
    if (heightOf(blocks.flat(), width) > room || (isRigid && !isWhole)) return undefined;
    return [...head, ...accounts, ...blocks.slice(0, -1).flat(), ...table, ...blocks.at(-1)!, ...end];
  };
  const { fullest, others } = layoutsOf(report, rows, width);
  return others.reduce((lines, layout) => lines ?? render(layout, false), fullest && render(fullest, true))!;
}

/** From the fullest to the barest, which always fits. The `fullest`, if there is one, leaves nothing out. */
function layoutsOf(report: Report, rows: CoverageRow[], width: number): { fullest?: Layout; others: Layout[] } {
  const digest = digestOf(report);
  const failures = failuresOf(report.scenarios, rows.length <= FEW);
  // A gap that only names its scenarios leaves room for more causes.
  const blocks = (sections: Section[], linesOf: typeof briefEntry, gapsExplained = Infinity): Block[] =>
    sections.map(({ kind, title, entries }) => ({
      heading: styled("bold", title),
      items: entries.map((entry, i) =>
        kind === "known" || (kind === "open" && i >= gapsExplained)
          ? briefEntry({ ...entry, remarks: [] }, width)
          : linesOf(entry, width),
      ),
      share: SHARES[kind],
      rest: (count) => styled("dim", `  … and ${count} more`),
    }));
  const shortTable = rows.length <= SHORT_TABLE ? [...table(rows), ""] : [];
  const briefly = { accounts: [], sections: blocks(digest, briefEntry) };
  const summaries = [
    { ...briefly, table: shortTable, isRigid: true },
    { ...briefly, table: [], isRigid: true },
    { accounts: [], sections: blocks(digest, briefEntry, 1), table: [], isRigid: false },
  ];
  if (byScenario(failures.flatMap(({ results }) => results)).size > FEW) return { others: summaries };

  const accounts = failures.flatMap((failure) => [...failureLines(failure), ""]);
  const beside = digest.filter(({ kind }) => !OF_RUNS.includes(kind) || (kind === "known" && rows.length > FEW));
  const whole = { accounts, sections: blocks(beside, wholeEntry), table: shortTable, isRigid: true };
  const isAll = shortTable.length > 0 && beside.every(({ kind }) => kind !== "known");
  const cut = { accounts, sections: blocks(beside, briefEntry), table: [], isRigid: rows.length > FEW };
  return { fullest: isAll ? whole : undefined, others: [whole, { ...whole, table: [] }, cut, ...summaries] };
}

function failureLines({ title, results }: Failure): string[] {
  const standing = effectiveStatus(results[0]!);
  return [styled(COLOURS[standing], `${MARKS[standing]} ${title}`), ...plain(indented(accountOf(results[0]!)))];
}

function briefEntry({ look, title, scenarios, remarks }: Entry, width: number): string[] {
  const lead = `${MARKS[look]} `;
  if (look === "finding") return plain(wrapped(lead, withNext(remarks[0]!), width, 2));
  const names = [5, 4, 3, 2].map((most) => listed(scenarios, most));
  const name = names.find((text) => text.length <= width - 4) ?? names.at(-1)!;
  return [
    ...wrapped(lead, title, width, 2).map((line) => styled(COLOURS[look], line)),
    ...plain([
      ...wrapped("    ", name, width, 1),
      ...remarks.flatMap((remark) => wrapped("    ", locatedMessage(remark), width, 2, "      ")),
    ]),
  ];
}

function wholeEntry({ look, title, scenarios, remarks, patch }: Entry): string[] {
  if (look === "finding") return plain(indented(remarks.flatMap(excerptOf)));
  const lines = [listed(scenarios, Infinity), ...remarks.flatMap(excerptOf), ...barred(patch?.trimEnd())];
  return [styled(COLOURS[look], `${MARKS[look]} ${title}`), ...plain(indented(indented(lines)))];
}

/** Each line of a message or a patch stands behind a bar, so that none can pass for a line of the report. */
function barred(text: string | undefined): string[] {
  return text?.split(/\r?\n/).map((line) => `| ${line}`) ?? [];
}

function messageLines({ scenarios }: Report): string[] {
  return [...byScenario(scenarios)].flatMap(([name, runs]) => {
    const lines = shownMessages(runs[0]!).flatMap(({ heading, fields }) => [
      heading,
      ...indented(fields.flatMap(([field, text]) => [field, ...barred(text)])),
    ]);
    return lines.length > 0 ? [styled("bold", `Messages in ${name}`), ...plain(indented(lines))] : [];
  });
}

function table(rows: CoverageRow[]): string[] {
  const cells = rows.map(coverageCells);
  const widths = COLUMNS.map((name, column) =>
    Math.max(name.length, ...cells.flat().map((row) => row[column]!.length)),
  );
  const line = (row: string[]): string =>
    row
      .map((cell, column) => cell.padEnd(widths[column]!))
      .join("  ")
      .trimEnd();
  const marked = rows.flatMap(({ standing }, i) =>
    cells[i]!.map(
      (row, nth) => `${nth > 0 ? " " : styled(COLOURS[standing], MARKS[standing])} ${printable(line(row))}`,
    ),
  );
  return [styled("bold", `  ${line(COLUMNS)}`), ...marked];
}

function styled(style: Parameters<typeof styleText>[0], text: string): string {
  return styleText(style, printable(text));
}

function plain(lines: string[]): string[] {
  return lines.map(printable);
}
