import { styleText } from "node:util";
import { printable } from "../../base/printable.js";
import { MARKS } from "../digest.js";
import { type Block, fitted, heightOf, wrapped } from "../screen.js";
import { COLOURS, HEIGHT, WIDEST } from "../terminal.js";
import type { BacktestReport } from "./result.js";
import { type Section, sectionsOf } from "./sections.js";

/** One screen, with the verdict first. `isVerbose` gives every row. */
export function backtestText(report: BacktestReport, isVerbose = false): string {
  const { status, summary } = report;
  const head = [styleText(COLOURS[status], printable(`${MARKS[status]} ${summary}`)), ""];
  const height = isVerbose ? Number.POSITIVE_INFINITY : HEIGHT - heightOf(head, WIDEST);
  const blocks = sectionsOf(report).map(blockOf);
  const whole = (): string[] => blocks.flatMap(({ heading, items }) => [heading!, ...items.flat(), ""]);
  return [...head, ...(isVerbose ? whole() : fitted(blocks, height, WIDEST).blocks.flat())].join("\n");
}

function blockOf(section: Section): Block {
  const rest = (count: number): string => `  and ${count} more: add --verbose`;
  if ("items" in section) {
    const items = section.items.map(({ status, text, next }) => [
      ...wrapped(status ? `${MARKS[status]} ` : "  ", printable(text), WIDEST, 6),
      ...wrapped("    ", printable(next ?? ""), WIDEST, 3),
    ]);
    return { heading: styleText("bold", printable(section.title)), items, share: 1, rest };
  }
  const all = [section.columns, ...section.rows];
  const widths = section.columns.map((_, i) => all.reduce((most, row) => Math.max(most, row[i]!.length), 0));
  const [columns, ...rows] = all.map((row) =>
    printable(`  ${row.map((cell, i) => cell.padEnd(widths[i]!)).join("  ")}`.trimEnd()),
  );
  const heading = `${styleText("bold", printable(section.title))}\n${styleText("dim", columns!)}`;
  return { heading, items: rows.map((row) => [row]), share: 2, rest };
}
