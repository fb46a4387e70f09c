import type { Place } from "../../base/problem.js";
import type { AlertInterval } from "../../prometheus/timeline.js";
import type { Expectation, Urgency } from "../../setup/scenario/plan.js";
import type { Caveat } from "./caveat.js";
import type { CheckReason } from "./reason.js";

/** From worst to best. */
export const STATUSES = ["fail", "unknown", "pass"] as const;
export type Status = (typeof STATUSES)[number];

/** The chain, in order. */
export const LINKS = ["wire", "evidence", "rule", "route", "receiver"] as const;
export type Link = (typeof LINKS)[number];

const LINK_OF = {
  untouched: "wire",
  unexpected: "evidence",
  unscraped: "evidence",
  unmeasured: "evidence",
  hidden: "evidence",
  leaked: "evidence",
  unloaded: "rule",
  never: "rule",
  late: "rule",
  uncaused: "rule",
  noise: "rule",
  unresolved: "rule",
  incomplete: "rule",
  error: "rule",
  unsent: "route",
  lost: "route",
  stray: "route",
  repeated: "route",
  undelivered: "receiver",
} as const satisfies Record<string, Link>;
export type Cause = keyof typeof LINK_OF;

export type FiredAlert = AlertInterval & { firedAt: number };

/** The decision on one expectation, or on something that every run must satisfy. */
export interface CheckResult {
  /** The key in a baseline: a short name that stays the same from run to run, such as "page service". */
  expected: string;
  /** Set if it holds that nobody was disturbed by alerts of these urgencies. */
  quietFor?: readonly Urgency[];
  expectation?: Expectation;
  place?: Place;
  /** What is `untested` counts for nothing, and the report says so. */
  status: Status | "untested";
  brokenLink?: Link;
  cause?: Cause;
  reason: CheckReason;
  /** The alerts that decided it, the most telling first. */
  alerts?: FiredAlert[];
  receiver?: string;
  /** What keeps it from being decided. */
  caveats?: Caveat[];
  /** Of one that is `unknown` only for its caveats. */
  wouldBe?: Status;
  /** Milliseconds from the onset until someone was told, even if too late. */
  after?: number;
  /** Milliseconds by which the nearest time limit was kept. */
  margin?: number;
}

/** A check's result, before it is known what it is about. */
export type CheckOutcome = Omit<CheckResult, "expected" | "quietFor" | "expectation" | "place">;

export function failure(cause: Cause, reason: CheckReason, more: Partial<CheckOutcome> = {}): CheckOutcome {
  return { ...more, status: "fail", brokenLink: LINK_OF[cause], cause, reason };
}

/** Fail beats unknown, and unknown beats pass. With nothing to go on, it is unknown. */
export function worstStatus(statuses: readonly string[]): Status {
  return statuses.length === 0 ? "unknown" : (STATUSES.find((status) => statuses.includes(status)) ?? "pass");
}

export function undecided<T extends CheckOutcome>(check: T, caveats: Caveat[]): T {
  const wouldBe = check.status === "pass" || check.status === "fail" ? check.status : check.wouldBe;
  return { ...check, status: "unknown", wouldBe, caveats, brokenLink: undefined, cause: undefined, after: undefined };
}

/** The same check in another judgement of its run. A plan may expect two things of one name. */
export function counterpart(check: CheckResult, { checks }: { checks: CheckResult[] }): CheckResult | undefined {
  return checks.find(({ expected, expectation }) => expected === check.expected && expectation === check.expectation);
}
