// What it means for an edit to mend a check, and to do harm.

import type { CheckResult } from "../judge/check-result.js";
import type { Judgement } from "../judge/judge.js";
import type { RecordedRun } from "../run/recorded-run.js";

/** Each run's judgement under one set of rules and routes. */
export type Standing = ReadonlyMap<RecordedRun, Judgement>;

/** One that is `unknown` only for a guess counts, and a claim on it says so. */
export function isMet({ status, wouldBe }: CheckResult): boolean {
  return status === "pass" || status === "untested" || wouldBe === "pass";
}

export const passes = ({ checks }: Judgement): boolean => checks.every(isMet);

export const failures = ({ checks }: Judgement): CheckResult[] => checks.filter(({ status }) => status === "fail");

/** A plan may expect two things of one name. A check that only some judgements have is met where it is missing. */
function counterpart(check: CheckResult, { checks }: Judgement): CheckResult | undefined {
  return checks.find(({ expected, expectation }) => expected === check.expected && expectation === check.expectation);
}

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
    return old.status !== "fail" || (check.quietFor !== undefined && (check.alerts ?? []).some(isNew));
  });
}
