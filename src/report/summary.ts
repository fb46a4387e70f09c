// The lines that close a report.

import { counted } from "../base/counted.js";
import { SECOND } from "../base/duration.js";
import { listed, roughly } from "../base/words.js";
import type { RuleState } from "../check/result/summary.js";
import type { CoverageRow } from "./coverage.js";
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

export function coverageLine(rows: CoverageRow[]): string[] {
  const faults = rows.filter(({ expected }) => expected);
  const met = faults.filter(({ result }) =>
    result.expectations.every(({ told, status }) => !told || status === "pass"),
  );
  const unheard = faults.filter(({ told, result }) => !told && result.status === "fail").length;
  const [slowest] = met.toSorted((a, b) => b.after! - a.after!);
  const parts = [
    `${met.length} of ${counted(faults.length, "fault")} caught in time`,
    ...(slowest ? [`the slowest in ${roughly(slowest.after! * SECOND)} (${slowest.name})`] : []),
    ...(unheard > 0 ? [`${unheard} reaching nobody`] : []),
  ];
  return faults.length > 0 ? [parts.join(", ")] : [];
}

export function closedGaps(rows: CoverageRow[]): string[] {
  const closed = rows.filter(({ result }) => result.baseline?.state === "closed").map(({ name }) => name);
  if (closed.length === 0) return [];
  return [`Closed since the baseline: ${listed(closed)}. Run with --update-baseline to keep it so.`];
}
