// The gaps by harm, and those of one cause together. Every report takes its order from here.

import { groupBy } from "../base/memo.js";
import { formatPlace } from "../base/problem.js";
import type { Cause } from "../check/judge/check-result.js";
import { effectiveStatus, unmetChecks } from "../check/result/baseline.js";
import { firstNotification } from "../check/result/first-notification.js";
import type { Detail, ExpectationResult, ScenarioResult } from "./result.js";

/** A run that didn't pass, and the worst of its unmet checks. One that is only slower than its baseline has none. */
export interface Gap {
  result: ScenarioResult;
  check: ExpectationResult | undefined;
}

/** `new` is whatever the baseline doesn't excuse. Without a baseline, a failure is `open`. */
export type Age = "new" | "open" | "known";
const AGES: Age[] = ["new", "open", "known"];

export function ageOf({ regression, baseline }: ScenarioResult): Age {
  return baseline?.state === "known" ? "known" : regression || baseline?.state === "expired" ? "new" : "open";
}

/** They wake someone for nothing, give a secret away, or may stop any page. */
const NEXT_TO_A_PAGE: (Cause | undefined)[] = ["noise", "stray", "repeated", "leaked", "error"];

/** Lower is worse: new before old, a page before a ticket, nobody before late, and every call before a few. */
function harmOf({ result, check }: Gap): number[] {
  const { told, after, cause, status } = check ?? result.expectations.find((one) => one.told) ?? {};
  const urgency = told ? { page: 0, ticket: 2 }[told.urgency] : NEXT_TO_A_PAGE.includes(cause) ? 1 : 3;
  const heard = !told ? 0 : after === undefined ? Number(!!firstNotification(result)) : after > told.within ? 2 : 3;
  return [AGES.indexOf(ageOf(result)), Number(status === "unknown"), urgency, heard, -(result.impact?.share ?? 0)];
}

function byHarm(a: Gap, b: Gap): number {
  const [ours, theirs] = [harmOf(a), harmOf(b)];
  return ours.map((value, i) => value - theirs[i]!).find(Boolean) ?? 0;
}

/** One for each run that doesn't count as a pass, the worst first. */
export function gapsOf(results: ScenarioResult[]): Gap[] {
  return results
    .filter((result) => effectiveStatus(result) !== "pass")
    .map((result) => {
      const unmet = unmetChecks(result);
      // Nobody can be told of a fault that never happened, so that comes before any harm.
      const untouched = unmet.filter(({ brokenLink }) => brokenLink === "wire");
      const gaps = (untouched.length > 0 ? untouched : unmet).map((check) => ({ result, check }));
      return gaps.sort(byHarm)[0] ?? { result, check: undefined };
    })
    .sort(byHarm);
}

/** Each scenario is in one group, at its worst protocol version. The worst leads its group, and its group the rest. */
export function byCause(gaps: Gap[]): Gap[][] {
  const worst = [...groupBy(gaps, ({ result }) => result.name).values()].map(([first]) => first!);
  const groups = groupBy(worst, (gap) => JSON.stringify([ageOf(gap.result), gap.result.baseline?.state, causeOf(gap)]));
  return [...groups.values()].sort((a, b) => byHarm(a[0]!, b[0]!) || b.length - a.length);
}

/** What would have to change. */
function causeOf({ result, check }: Gap): unknown[] {
  if (!check) return [result.expectations.find(({ told }) => told)?.alert];
  const { cause, told, alert, receiver, expected, details } = check;
  const blamed = formatPlace(details[0] ?? {});
  switch (cause) {
    case undefined:
      return [];
    case "never":
    case "unmeasured":
      return ["silent", told?.urgency, result.impact?.seenAt];
    case "late":
    case "uncaused":
    case "noise":
    case "unresolved":
    case "incomplete":
    case "repeated":
      return [cause, alert];
    case "lost":
    case "stray":
    case "undelivered":
      return [cause, receiver, blamed];
    case "unscraped":
    case "unloaded":
    case "unsent":
    case "error":
      return [cause, blamed];
    default:
      return [cause, expected];
  }
}

export interface OpenQuestion {
  message: string;
  /** How to answer it. */
  detail: Detail | undefined;
  /** The runs that it leaves unknown, the worst first. */
  gaps: Gap[];
}

/** What keeps runs unknown that no baseline excuses. The question that holds most scenarios back comes first. */
export function openQuestions(gaps: Gap[]): OpenQuestion[] {
  const asked = gaps
    .filter(({ result }) => effectiveStatus(result) === "unknown")
    .flatMap(({ result }) =>
      unmetChecks(result).flatMap((check) =>
        (check.questions ?? [undefined]).map((question) => ({ result, check, question })),
      ),
    );
  const groups = groupBy(asked, ({ question, check }) =>
    JSON.stringify(
      question
        ? [question.kind, question.subject ?? question.place, question.kind === "guess" && question.place]
        : [check.expected, check.message],
    ),
  );
  const size = ({ gaps }: OpenQuestion): number => new Set(gaps.map(({ result }) => result.name)).size;
  return [...groups.values()]
    .map((same): OpenQuestion => {
      const { check, question } = same[0]!;
      const place = question?.place;
      const detail = check.details.find((one) => !place || formatPlace(one) === formatPlace(place));
      return { message: (question ?? check).message, detail, gaps: same };
    })
    .sort((a, b) => size(b) - size(a));
}
