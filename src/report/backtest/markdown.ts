import { comment, grid, MARKS, text } from "../markdown-parts.js";
import type { BacktestReport } from "./result.js";
import { type Section, shortSections } from "./sections.js";

const MOST_ROWS = 20;

/** A summary for a pull request. */
export function backtestMarkdown(report: BacktestReport): string {
  const { status, summary, against } = report;
  const head = [
    `## ${MARKS[status]} mcp-firedrill backtest: ${text(summary)}`,
    ...(against ? [text(`Compared with ${against.name}.`)] : []),
  ];
  return comment(head, shortSections(report, MOST_ROWS).map(part), []);
}

function part(section: Section & { left: number }): string {
  const body =
    "items" in section
      ? section.items
          .map(
            (item) =>
              `- ${item.status ? `${MARKS[item.status]} ` : ""}${text(item.text)}${item.next ? `<br>${text(item.next)}` : ""}`,
          )
          .join("\n")
      : grid(
          section.columns,
          section.rows.map((row) => row.map(text)),
        );
  return [`### ${text(section.title)}`, body, ...(section.left > 0 ? [`And ${section.left} more.`] : [])].join("\n\n");
}
