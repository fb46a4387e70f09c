// What to do about the gaps, as `run` and `fix` report it. Times are seconds.

import { groupBy } from "../../base/memo.js";
import type { Place } from "../../base/problem.js";
import type { Urgency } from "../../setup/scenario/plan.js";

/** An edit to one of the user's files. It has been made in memory, after those before it, and run. */
export interface Change extends Place {
  file: string;
  /** One line, such as "Add the alert OrdersRequestsRefused". Code is in backticks. */
  summary: string;
  /** A unified diff, against the file as the changes before this one leave it. */
  patch: string;
  /** The scenarios that pass with it, and didn't before. */
  closes: string[];
  /** For each of those in which someone must be told, how long that now takes at the worst timing. */
  told: { scenario: string; urgency: Urgency; after: number }[];
  /** A sentence, where the claim rests on a guess, or where the edit must be made by hand. */
  caution?: string;
}

/** A gap that no tried change closes. */
export interface OpenGap {
  scenario: string;
  /** The one thing to add, as a line that many gaps share. Code is in backticks. */
  needs: string;
}

export interface Advice {
  /** In the order in which to make them: the one that closes most comes first. */
  changes: Change[];
  open: OpenGap[];
}

/** Each thing to add, with its scenarios. The one that closes most comes first. */
export function byNeed(open: OpenGap[]): { needs: string; scenarios: string[] }[] {
  return [...groupBy(open, ({ needs }) => needs)]
    .map(([needs, gaps]) => ({ needs, scenarios: gaps.map(({ scenario }) => scenario) }))
    .sort((a, b) => b.scenarios.length - a.scenarios.length);
}
