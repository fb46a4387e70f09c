// What went wrong, in words that every report shares.

import { formatDuration, SECOND } from "../base/duration.js";
import { groupBy } from "../base/memo.js";
import { formatPlace } from "../base/problem.js";
import { listed, roughly } from "../base/words.js";
import { LINKS } from "../check/judge/check-result.js";
import { effectiveStatus, unmetChecks } from "../check/result/baseline.js";
import { gapsOf } from "./gaps.js";
import type { Detail, ScenarioResult } from "./result.js";

/** Runs that went wrong in the same way. */
export interface Failure {
  /** The first stands for them all. */
  results: ScenarioResult[];
  title: string;
}

/** The worst first. */
export function failuresOf(results: ScenarioResult[], withKnownGaps = false): Failure[] {
  const failed = gapsOf(results)
    .map(({ result }) => result)
    .filter((result) => withKnownGaps || effectiveStatus(result) !== "known");
  const groups = groupBy(failed, (result) => {
    // One input that we can't make leaves many scenarios unknown alike.
    if (result.status === "unknown" && !result.baseline && !result.regression)
      return [...new Set(unmetChecks(result).map((one) => one.message))].join();
    const unmet = unmetChecks(result).map(({ expected, cause, alert, reason }) => [expected, cause, alert, reason]);
    // One noisy rule fails every control alike. Anything else is about its own fault.
    const isShared =
      !result.baseline && unmetChecks(result).every(({ cause }) => cause === "noise" || cause === "error");
    return JSON.stringify([isShared || result.name, unmet, result.baseline?.state]);
  });
  return [...groups.values()].map((group) => {
    const [first] = group as [ScenarioResult];
    const names = group.map(({ name }) => name);
    const isPartial = results.some((other) => names.includes(other.name) && !group.includes(other));
    const protocols = isPartial ? ` on ${listed(group.map(({ protocol }) => protocol))}` : "";
    return { results: group, title: `${listed(names)}${protocols}: ${headlineOf(first)}` };
  });
}

export function headlineOf({ status, brokenLink }: ScenarioResult): string {
  if (brokenLink) return `the chain broke at the ${brokenLink}`;
  return status === "unknown" ? "unknown" : "slower than the baseline";
}

/** The earliest broken link first. */
export function unmetInOrder(result: ScenarioResult): ScenarioResult["expectations"] {
  const order = ({ brokenLink }: ScenarioResult["expectations"][number]): number =>
    brokenLink ? LINKS.indexOf(brokenLink) : LINKS.length;
  return unmetChecks(result).sort((a, b) => order(a) - order(b));
}

export function uptimeNote({ uptime }: ScenarioResult): string | undefined {
  if (uptime === undefined) return undefined;
  return `${formatDuration(uptime * SECOND)} after the server started, as a rule reads a counter's total and not its rate`;
}

/** The whole story of a run that didn't pass, as plain lines. */
export function accountOf(result: ScenarioResult): string[] {
  const { baseline, regression, period, beside, replay } = result;
  const unmet = unmetInOrder(result).flatMap(({ expected, message, reason, details, remedy }) => [
    `${expected}: ${message}`,
    ...indented([
      ...(reason ? [`why: ${reason}`] : []),
      ...details.flatMap(excerptOf),
      ...(remedy ? [`to close it: ${remedy.message} (${remedy.place.file}:${remedy.place.line})`] : []),
    ]),
  ]);
  const notes = [
    ...(beside ? [`beside: a second server, in ${beside}`] : []),
    ...[period, uptimeNote(result)].flatMap((when) => (when ? `when: ${when}` : [])),
    ...(baseline ? [locatedMessage({ ...baseline.place, message: baseline.message })] : []),
    ...(regression && baseline?.state !== "slower" ? [`before: ${regression.message}`] : []),
  ];
  return [...unmet, ...notes, ...firedIn(result), ...(replay ? [`replay: ${replay}`] : [])];
}

const MOST_ALERTS = 5;

function firedIn({ alerts, notifications, onset }: ScenarioResult): string[] {
  const since = (at: number): string =>
    at <= 0 ? "from the start" : `at ${at < onset ? "" : "+"}${roughly((at - onset) * SECOND)}`;
  const firsts = alerts.filter((alert, i) => alerts.findIndex(({ name }) => name === alert.name) === i);
  const lines = firsts.slice(0, MOST_ALERTS).map(({ name, urgency, firedAt, resolvedAt }) => {
    const sent = notifications.filter(({ alert, status }) => alert === name && status === "firing");
    const to = sent[0] ? `, sent to ${listed(sent.map(({ receiver }) => receiver))} ${since(sent[0].at)}` : "";
    const end = resolvedAt === undefined ? "" : `, resolved ${since(resolvedAt)}`;
    return `fired: ${name} (${urgency ?? "no urgency"}) ${since(firedAt)}${to}${end}`;
  });
  if (firsts.length > MOST_ALERTS) lines.push(`fired: ${firsts.length - MOST_ALERTS} more`);
  return lines.length > 0 ? lines : ["fired: nothing"];
}

export function locatedMessage(detail: Detail): string {
  return detail.file === undefined ? detail.message : `${formatPlace(detail)}: ${detail.message}`;
}

export function withNext(detail: Detail): string {
  return `${locatedMessage(detail)}${detail.next ? `. ${detail.next}` : ""}`;
}

const WIDTH = 110;

/** The message, the user's line with carets under the part that it is about, and the next step. */
export function excerptOf(detail: Detail): string[] {
  const { source, column = 1, length = 1, next } = detail;
  const lines: string[] = [];
  if (source !== undefined) {
    const indent = Math.min(source.search(/\S|$/), column - 1);
    const from = Math.max(indent, Math.min(column - 21, source.length - WIDTH));
    const lead = from > indent ? "…" : "";
    const shown = source.slice(from, from + WIDTH);
    const carets = Math.max(1, Math.min(length, from + shown.length - column + 1));
    const gap = `${lead}${source.slice(from, column - 1)}`.replace(/[^\t]/gu, " ");
    lines.push(`| ${lead}${shown}${source.length > from + WIDTH ? "…" : ""}`, `| ${gap}${"^".repeat(carets)}`);
  }
  return [locatedMessage(detail), ...indented([...lines, ...(next ? [next] : [])])];
}

export function indented(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}
