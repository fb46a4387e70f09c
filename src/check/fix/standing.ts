// What it means for an edit to mend a check, and to do harm.

import type { StackProblem } from "../../prometheus/stack-problem.js";
import { type CheckResult, counterpart } from "../judge/check-result.js";
import type { Judgement } from "../judge/judge.js";
import type { RecordedRun } from "../run/recorded-run.js";

/** Each run's judgement under one set of rules and routes. */
export type Standing = ReadonlyMap<RecordedRun, Judgement>;

/** What is wrong in the stack's files, if that is why the check isn't met. A file that isn't loaded is no mere guess. */
export function stackProblemOf({ reason, caveats = [] }: CheckResult): StackProblem | undefined {
  if (reason.kind === "stack") return reason.problem;
  return caveats
    .flatMap(({ reason }) => (reason.kind === "stack" ? reason.problem : []))
    .find(({ unloaded }) => unloaded);
}

const isGap = (check: CheckResult): boolean => check.status === "fail" || stackProblemOf(check)?.unloaded !== undefined;

/** One that is `unknown` only for a guess counts, and a claim on it says so. */
function isMet(check: CheckResult): boolean {
  return check.status === "pass" || check.status === "untested" || (check.wouldBe === "pass" && !isGap(check));
}

export const passes = ({ checks }: Judgement): boolean => checks.every(isMet);

export const failures = ({ checks }: Judgement): CheckResult[] => checks.filter(isGap);

/** A check that only some judgements have is met where it is missing. */
export function isMended(check: CheckResult, after: Judgement): boolean {
  const now = counterpart(check, after);
  return !now || isMet(now);
}

/** Whether it loses a pass, or adds an alert where there should be quiet, even if there wasn't before. */
export function isHarmed(before: Judgement, after: Judgement): boolean {
  return after.checks.some((check) => {
    const old = counterpart(check, before);
    if (isMet(check)) return false;
    if (!old || isMet(old)) return true;
    if (check.status !== "fail") return false;
    const isNew = ({ name }: { name: string }): boolean =>
      !before.alerts.some(({ interval }) => interval.name === name);
    return !isGap(old) || (check.quietFor !== undefined && (check.alerts ?? []).some(isNew));
  });
}
