import { comment, grid, MARKS, text } from "../markdown-parts.js";
import type { BacktestReport } from "./result.js";
import { type Section, sectionsOf } from "./sections.js";

const MOST_ROWS = 20;

/** A summary for a pull request. */
export function backtestMarkdown(report: BacktestReport): string {
  const { status, summary, against } = report;
  const head = [
    `## ${MARKS[status]} mcp-firedrill backtest: ${text(summary)}`,
    ...(against ? [text(`Compared with ${against.name}.`)] : []),
  ];
  return comment(head, sectionsOf(report).map(part), []);
}

function part(section: Section): string {
  const { length } = "items" in section ? section.items : section.rows;
  const body =
    "items" in section
      ? section.items
          .slice(0, MOST_ROWS)
          .map(
            (item) =>
              `- ${item.status ? `${MARKS[item.status]} ` : ""}${text(item.text)}${item.next ? `<br>${text(item.next)}` : ""}`,
          )
          .join("\n")
      : grid(
          section.columns,
          section.rows.slice(0, MOST_ROWS).map((row) => row.map(text)),
        );
  return [`### ${text(section.title)}`, body, ...(length > MOST_ROWS ? [`And ${length - MOST_ROWS} more.`] : [])].join(
    "\n\n",
  );
}
