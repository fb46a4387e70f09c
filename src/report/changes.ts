// What one save changed, for `run --watch`.

import { formatDuration, SECOND } from "../base/duration.js";
import { groupBy } from "../base/memo.js";
import { printable } from "../base/printable.js";
import { listed } from "../base/words.js";
import { effectiveStatus } from "../check/result/baseline.js";
import { MARKS } from "./digest.js";
import { locatedMessage } from "./failures.js";
import type { Report, ScenarioResult } from "./result.js";

const MOST_LINES = 12;

/** Changed verdicts come first. `files` are those that were saved. */
export function changesReport(before: Report, after: Report, files: string[], isVerbose = false): string {
  const [was, is] = [before, after].map(({ scenarios }) => new Map(scenarios.map((one) => [keyOf(one), one])));
  const changes = [...new Map([...was!, ...is!])].flatMap(([key, { name }]) => {
    const [old, now] = [was!.get(key), is!.get(key)];
    const [from, to] = [stateOf(old), stateOf(now)];
    const isVerdict = !old || !now || effectiveStatus(old) !== effectiveStatus(now);
    const mark = now ? MARKS[effectiveStatus(now)] : "-";
    return from === to ? [] : { name, isVerdict, mark, text: `${from} → ${to}` };
  });
  const ofRuns = groupBy(
    changes.sort((a, b) => Number(b.isVerdict) - Number(a.isVerdict)),
    ({ text }) => text,
  );
  const findings = (some: Report, others: Report): string[] =>
    some.findings.filter((one) => !others.findings.some(({ message }) => message === one.message)).map(locatedMessage);
  const lines = [
    ...[...ofRuns].map(([text, runs]) => {
      const names = [...new Set(runs.map(({ name }) => name))];
      return `${runs[0]!.mark} ${listed(names, isVerbose ? Infinity : 3)}: ${text}`;
    }),
    ...findings(after, before).map((text) => `${MARKS.finding} new finding: ${text}`),
    ...findings(before, after).map((text) => `${MARKS.pass} finding gone: ${text}`),
  ];
  const shown = isVerbose ? lines : lines.slice(0, MOST_LINES);
  const rest = lines.length > shown.length ? [`… and ${lines.length - shown.length} more`] : [];
  const title = `Saving ${listed(files, 3)} changed${lines.length > 0 ? ":" : " no result."}`;
  return `${[title, ...[...shown, ...rest].map((line) => `  ${line}`)].map(printable).join("\n")}\n`;
}

function keyOf({ file, name, protocol }: ScenarioResult): string {
  return JSON.stringify([file, name, protocol]);
}

/** The verdict, with who was told how soon, or else why not. */
function stateOf(result: ScenarioResult | undefined): string {
  if (!result) return "not played";
  const details = result.expectations.flatMap(({ status, cause, alert, after, receiver }) => {
    const told = alert !== undefined && after !== undefined;
    if (told) return `${alert}${receiver ? ` to ${receiver}` : ""} after ${formatDuration(Math.round(after) * SECOND)}`;
    return status === "fail" && cause ? cause : [];
  });
  return effectiveStatus(result) + (details.length > 0 ? ` (${[...new Set(details)].join(", ")})` : "");
}
