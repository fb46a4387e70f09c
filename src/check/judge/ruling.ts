import { formatDuration, SECOND } from "../../base/duration.js";
import type { Place, Problem } from "../../base/problem.js";
import type { Episode } from "../../prometheus/timeline.js";
import type { Expectation } from "../../setup/scenario/plan.js";
import type { Doubt } from "./trial.js";

/** From worst to best. */
export const STATUSES = ["fail", "unknown", "pass"] as const;
export type Status = (typeof STATUSES)[number];

/** The chain, in order. */
export const LINKS = ["wire", "evidence", "rule", "route", "receiver"] as const;
export type Link = (typeof LINKS)[number];

const LINK_OF = {
  untouched: "wire",
  unexpected: "evidence",
  unmeasured: "evidence",
  hidden: "evidence",
  leaked: "evidence",
  never: "rule",
  late: "rule",
  uncaused: "rule",
  noise: "rule",
  unresolved: "rule",
  incomplete: "rule",
  error: "rule",
  lost: "route",
  stray: "route",
  repeated: "route",
  undelivered: "receiver",
} as const satisfies Record<string, Link>;
export type Cause = keyof typeof LINK_OF;

export type Fired = Episode & { firedAt: number };

/** The decision on one expectation, or on something that every run must satisfy. */
export interface Ruling {
  /** A short name that stays the same from run to run, such as "page service". */
  expected: string;
  expectation?: Expectation;
  place?: Place;
  /** What is `untested` counts for nothing, and the report says so. */
  status: Status | "untested";
  brokenLink?: Link;
  cause?: Cause;
  message: string;
  /** The alerts that decided it, the most telling first. */
  episodes?: Fired[];
  receiver?: string;
  /** What keeps it from being decided. */
  doubt?: Problem;
  /** Milliseconds from the onset until someone was told, even if too late. */
  after?: number;
  /** Milliseconds by which the nearest time limit was kept. */
  margin?: number;
}

/** A ruling, before it is known what it is about. */
export type Decision = Omit<Ruling, "expected" | "expectation" | "place">;

export function failure(cause: Cause, message: string, more: Partial<Decision> = {}): Decision {
  return { ...more, status: "fail", brokenLink: LINK_OF[cause], cause, message };
}

export function inDoubt({ alert, detail }: Doubt): Decision {
  return { status: "unknown", message: `${alert} might have fired, but it can't be evaluated`, doubt: detail };
}

/** Fail beats unknown, and unknown beats pass. With nothing to go on, it is unknown. */
export function worstStatus(statuses: readonly string[]): Status {
  return statuses.length === 0 ? "unknown" : (STATUSES.find((status) => statuses.includes(status)) ?? "pass");
}

/** A duration to the second, for people. */
export function roughly(ms: number): string {
  return formatDuration(Math.round(ms / SECOND) * SECOND);
}

/** "a, b and c", cut short after `most`. */
export function listed(items: Iterable<string>, most = 4): string {
  const all = [...new Set(items)];
  const shown = all.length > most ? [...all.slice(0, most - 1), `${all.length - most + 1} more`] : all;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}
