// The lines that open and close a report.

import { counted } from "../base/counted.js";
import { SECOND } from "../base/duration.js";
import { groupBy } from "../base/memo.js";
import { listed, roughly } from "../base/words.js";
import type { RuleState } from "../check/result/summary.js";
import { type CoverageRow, isFault, timeOf } from "./coverage.js";
import type { Report } from "./result.js";

const STATES: Record<RuleState, string> = {
  exercised: "exercised",
  noisy: "noisy, firing with no fault",
  idle: "idle, never firing",
  out_of_scope: "out of scope, reading no metric of the target",
};

/** One line for each state that some rule is in, with up to `most` names. */
export function ruleLines({ rules }: Report, most: number): string[] {
  return Object.entries(STATES).flatMap(([state, words]) => {
    const names = rules.filter((rule) => rule.state === state).map(({ alert }) => alert);
    return names.length === 0 ? [] : `${counted(names.length, "rule")} ${words}: ${listed(names, most)}`;
  });
}

/** "7 of 14 scenarios failed, and 2 could not be decided" */
export function verdictOf(rows: CoverageRow[]): string {
  const count = (standing: string): number => rows.filter((row) => row.standing === standing).length;
  const [failed, unknown, known] = [count("fail"), count("unknown"), count("known")];
  const of = `of ${counted(rows.length, "scenario")}`;
  const gaps = known > 0 ? `, with ${counted(known, "known gap")}` : "";
  if (failed > 0) return `${failed} ${of} failed${unknown > 0 ? `, and ${unknown} could not be decided` : ""}${gaps}`;
  return unknown > 0 ? `${unknown} ${of} could not be decided${gaps}` : `${count("pass")} ${of} passed${gaps}`;
}

export function coverageLine(rows: CoverageRow[]): string[] {
  const faults = rows.filter(isFault);
  const met = faults.filter(({ runs }) =>
    runs.every(({ expectations }) => expectations.every(({ told, status }) => !told || status === "pass")),
  );
  const unheard = faults.filter(
    ({ tellings, result }) =>
      tellings.every(({ told }) => !told) && result.expectations.some(({ told, status }) => told && status === "fail"),
  ).length;
  const [slowest] = met.toSorted((a, b) => timeOf(b)! - timeOf(a)!);
  const parts = [
    `${met.length} of ${counted(faults.length, "fault")} caught in time`,
    ...(slowest ? [`the slowest in ${roughly(timeOf(slowest)! * SECOND)} (${slowest.name})`] : []),
    ...(unheard > 0 ? [`${unheard} reaching nobody`] : []),
  ];
  return [...(faults.length > 0 ? [parts.join(", ")] : []), ...serversLine(rows)];
}

/** The rows come worst first, and so do their servers. */
function serversLine(rows: CoverageRow[]): string[] {
  const servers = [...groupBy(rows, ({ result }) => result.server)];
  return servers.length > 1 ? [servers.map(([name, own]) => `${name}: ${verdictOf(own)}`).join("; ")] : [];
}

export function closedGaps(rows: CoverageRow[]): string[] {
  const closed = rows
    .filter(({ standing, runs }) => standing === "pass" && runs.some(({ baseline }) => baseline?.state === "closed"))
    .map(({ name }) => name);
  if (closed.length === 0) return [];
  return [`Closed since the baseline: ${listed(closed)}. Record that with --update-baseline.`];
}
