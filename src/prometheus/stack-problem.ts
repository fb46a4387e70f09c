import type { Problem } from "../base/problem.js";

/** Something in a team's Prometheus or Alertmanager files that stops a scrape, a load or a send, or that may. */
export interface StackProblem {
  link: "evidence" | "rule" | "route" | "receiver";
  /** If not, it only leaves a pass `unknown`, and `next` gives the line of config that settles it. */
  isCertain: boolean;
  problem: Problem;
  /** It is a rule that we can't evaluate, so silence proves nothing either. */
  mayAlert?: boolean;
  /** It is that `rule_files` doesn't name this file. */
  unloaded?: string | undefined;
  /** It stops only these alerting rules, by index. */
  rules?: readonly number[];
  /** It stops only what is sent to these receivers. */
  receivers?: readonly string[];
}
