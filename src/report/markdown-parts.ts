// What every Markdown summary is made of.

import { counted } from "../base/counted.js";
import { printable } from "../base/printable.js";
import { clipped, codeSpans } from "./text.js";

export const MARKS = { pass: "✅", fail: "❌", unknown: "❓", known: "⚠️", change: "🔧", finding: "⚠️" };
/** A comment on a pull request holds 65,536 characters. */
const LONGEST = 64_000;
export const LONGEST_LINE = 500;

/** The parts of `body` that don't fit are left out. */
export function comment(head: string[], body: string[], foot: string[]): string {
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

/** The cells are Markdown already. */
export function grid(columns: readonly string[], rows: string[][]): string {
  return [columns, columns.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export function folded(title: string, body: string): string {
  return `<details><summary>${text(title)}</summary>\n\n${body}\n\n</details>`;
}

/** Character references mean the same in Markdown, in a table's cell and in HTML. */
export function text(value: string): string {
  return codeSpans(clipped(printable(value).replace(/\s+/g, " ").trim(), LONGEST_LINE))
    .map((part) => part.replace(/[\\`*_[\]<>&|~#$!]/g, (character) => `&#${character.charCodeAt(0)};`))
    .map((part, i) => (i % 2 === 1 ? `<code>${part}</code>` : part))
    .join("");
}
