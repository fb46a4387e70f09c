// A check claims no more than its backend could observe.

import type { Caveat } from "./caveat.js";
import type { Cause, CheckResult } from "./check-result.js";
import { failure, undecided } from "./check-result.js";
import { checkStackListens } from "./earned.js";
import type { RunRecord } from "./record.js";

const SILENT: (Cause | undefined)[] = ["never", "late", "uncaused", "unmeasured"];

export function qualified(check: CheckResult, record: RunRecord): CheckResult {
  const { expectation, quietFor, status, cause, reason } = check;
  const index = expectation && record.plan.expect.indexOf(expectation);
  const relevant = record.caveats.filter(
    (caveat) =>
      (caveat.expectation === undefined || caveat.expectation === index) &&
      (caveat.urgency === undefined || (quietFor?.includes(caveat.urgency) && status !== "untested")),
  );
  const first = (...abouts: Caveat["about"][]): Caveat | undefined =>
    relevant.find(({ about }) => abouts.includes(about));
  const unless = (caveat: Caveat | undefined, otherwise = check): CheckResult =>
    caveat ? undecided(check, [caveat]) : otherwise;

  if (quietFor) {
    if (status === "fail") return check;
    const deaf = checkStackListens(record);
    if (deaf) return { ...check, ...deaf };
    return unless(first("ending", "cause", "quiet", ...(reason.kind === "no_routes" ? (["owner"] as const) : [])));
  }
  if (expectation?.kind === "told") {
    let result = SILENT.includes(cause) ? unless(first("silence")) : check;
    if (status === "pass" && reason.kind === "arrived" && (reason.isInferred || !record.routed)) {
      const isOwed = reason.isInferred && !first("assumed_delivery");
      const unheard = failure("undelivered", { kind: "never_heard", dueAfter: reason.after }, { after: undefined });
      result = unless(first("delivery"), isOwed ? { ...check, ...unheard } : check);
    }
    return unless((result.status === "pass" ? undefined : first("ending")) ?? first("cause"), result);
  }
  if (status === "pass" || cause === "error") return check;
  const ending = first("ending");
  if (ending || !expectation) return unless(ending);
  // What could not be observed doesn't decide, provided that there is an alert, or quiet, to decide on.
  const isAside = record.plan.expect.some(({ kind }) => kind === "told" || kind === "quiet");
  const unobserved = (caveats: Caveat[]): CheckResult =>
    isAside ? { ...undecided(check, caveats), status: "untested", wouldBe: undefined } : undecided(check, caveats);
  if (reason.kind !== "status") return first("observation") ? unobserved([first("observation")!]) : check;
  // One status that could be seen, and was wrong, is enough to fail.
  const excuses = reason.wrong.flatMap(
    (name) => relevant.find(({ about, status }) => about === "observation" && status === name) ?? [],
  );
  return excuses.length < reason.wrong.length ? check : unobserved(excuses);
}

/** A check that stands for a caveat on the run as a whole. */
export function caveatCheck(expected: string, caveat: Caveat): CheckResult {
  return { expected, status: "unknown", reason: { kind: "caveat" }, caveats: [caveat] };
}
