// What `fix` prints: each change with its patch, then what the other gaps need.

import { styleText } from "node:util";
import { counted } from "../../base/counted.js";
import { SECOND } from "../../base/duration.js";
import { printable } from "../../base/printable.js";
import { formatPlace } from "../../base/problem.js";
import { listed, roughly } from "../../base/words.js";
import type { Status } from "../../check/judge/check-result.js";
import { type Advice, byNeed, type Change } from "./advice.js";

/** The `--json` document. */
export interface FixReport extends Advice {
  /** What `run` would give, with the files as they are left. */
  status: Status;
  written: string[];
  /** The scenarios that have a question to be answered, and no gap. */
  unknown: string[];
  notes: string[];
}

const WIDTH = 110;

export function fixReport({ changes, open, written, unknown, notes }: FixReport): string {
  const closed = new Set(changes.flatMap(({ closes }) => closes)).size;
  const gaps = counted(closed + open.length, "gap");
  const verdict =
    changes.length > 0
      ? `${counted(changes.length, "change")} ${changes.length > 1 ? "close" : "closes"} ${closed} of ${gaps}.`
      : open.length > 0
        ? `No edit closes ${open.length > 1 ? "any of " : ""}the ${gaps}.`
        : "There is no gap to close.";
  const sections = [
    ...changes.map(changeLines),
    ...byNeed(open).map(({ needs, scenarios }) => [
      styleText(
        "bold",
        printable(`${counted(scenarios.length, "gap")} ${scenarios.length > 1 ? "need" : "needs"} ${needs}`),
      ),
      ...wrapped(scenarios),
    ]),
    [
      styleText("bold", verdict),
      ...(unknown.length > 0
        ? [
            `${counted(unknown.length, "scenario")} stayed unknown, and no edit can change that. \`run\` says what to confirm.`,
          ]
        : []),
      ...(written.length > 0 ? [`Wrote ${listed(written, Infinity)}.`] : []),
      ...notes,
    ].map((line, i) => (i > 0 ? printable(line) : line)),
  ];
  return sections.map((lines) => `${lines.join("\n")}\n`).join("\n");
}

function changeLines({ summary, patch, closes, told, caution, file, line }: Change, index: number): string[] {
  const timed = closes.map((name) => {
    const times = told
      .filter(({ scenario }) => scenario === name)
      .map(({ urgency, after }) => `${urgency} in ${roughly(after * SECOND)}`);
    return times.length > 0 ? `${name} (${times.join(", ")})` : name;
  });
  const coloured = (text: string): string =>
    /^[+-]/.test(text) ? styleText(text[0] === "+" ? "green" : "red", text) : text;
  return [
    styleText("bold", printable(`${index + 1}. ${summary} (${formatPlace({ file, line })})`)),
    ...wrapped([`closes ${timed[0]}`, ...timed.slice(1)]),
    ...(caution ? [styleText("yellow", printable(`  ${caution}`))] : []),
    ...(patch ? ["", ...patch.trimEnd().split(/\r?\n/).map(printable).map(coloured)] : []),
  ];
}

function wrapped(items: string[]): string[] {
  const lines = [" "];
  for (const [i, item] of items.entries()) {
    if (i > 0 && lines.at(-1)!.length + item.length > WIDTH) lines.push(" ");
    lines[lines.length - 1] += ` ${printable(item)}${i < items.length - 1 ? "," : ""}`;
  }
  return lines;
}
