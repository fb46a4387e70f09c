// One plan is judged at several timings. The worst one is its result.

import type { CheckResult } from "./check-result.js";
import { LINKS, STATUSES } from "./check-result.js";
import type { Judgement } from "./judge.js";
import { conclude } from "./judge.js";

/** The one with the worst status, then the earliest broken link, then the slowest notification. */
export function worstJudgement(judgements: Judgement[]): Judgement {
  const rank = ({ status, brokenLink, checks }: Judgement): number[] => [
    STATUSES.indexOf(status),
    LINKS.indexOf(brokenLink ?? "wire"),
    -checks.filter((check) => check.status === "fail").length,
    -checks.reduce((sum, { expectation, after }) => sum + (expectation?.kind === "told" ? (after ?? Infinity) : 0), 0),
  ];
  return judgements.reduce((worst, next) => {
    const [a, b] = [rank(worst), rank(next)];
    const differs = a.findIndex((value, i) => value !== b[i]);
    return differs >= 0 && b[differs]! < a[differs]! ? next : worst;
  });
}

/** A page must arrive at every time of the week. A ticket may wait for working hours, so one time is enough. */
export function worstInWeek(judgements: Judgement[]): Judgement {
  const all = judgements.flatMap(({ checks, record }) => checks.map((check) => ({ check, period: record.period })));
  const excused = (check: CheckResult): CheckResult => {
    const { expectation } = check;
    if (expectation?.kind !== "told" || expectation.urgency !== "ticket") return check;
    const same = all.filter((other) => other.check.expectation === expectation);
    const met = same.find((other) => other.check.status === "pass")?.check;
    const missed = same.find((other) => other.check.status !== "pass");
    return met?.reason.kind === "arrived" && missed
      ? { ...met, reason: { ...met.reason, exceptOn: missed.period } }
      : check;
  };
  return worstJudgement(judgements.map((one) => conclude(one, one.checks.map(excused))));
}
