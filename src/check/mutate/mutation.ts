import type { Place } from "../../base/problem.js";
import type { Matcher } from "../../prometheus/promql/matchers.js";
import type { Chain } from "../run/chain.js";

export type Kind =
  "threshold" | "comparison" | "window" | "for" | "matcher" | "grouping" | "severity" | "route" | "inhibition";

/** One small change to a team's rules or routes. Their files are never touched. */
export interface Mutation {
  kind: Kind;
  place: Place;
  /** The rule, route or inhibition that it changes. */
  target: string;
  change: string;
  /** Throws where Prometheus or Alertmanager would refuse the result. */
  apply(): Pick<Chain, "ruleSet" | "routing">;
}

/** A number is made this many times larger and smaller. */
export const NUMBER_FACTOR = 2;
/** So is a duration: timers and scrapes hide anything much less. */
export const DURATION_FACTOR = 5;

export function negated<T extends Pick<Matcher, "op">>(matcher: T): T {
  const op = ({ "=": "!=", "!=": "=", "=~": "!~", "!~": "=~" } as const)[matcher.op];
  return { ...matcher, op };
}
