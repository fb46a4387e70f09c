// A team's rules and routes, and what in their files keeps an alert from its receiver.

import { attemptInto } from "../../base/attempt.js";
import type { Problem } from "../../base/problem.js";
import { InputError } from "../../base/problem.js";
import type { RoutingConfig } from "../../prometheus/routing/config.js";
import { loadRouting } from "../../prometheus/routing/load.js";
import { loadRules } from "../../prometheus/rules/load.js";
import type { RuleSet } from "../../prometheus/rules/rule-set.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import type { Config } from "../../setup/config/config.js";

export interface Chain {
  ruleSet: RuleSet;
  routing: RoutingConfig | undefined;
  stackProblems: StackProblem[];
}

/** A bad rule file doesn't hide a bad Alertmanager config. */
export function loadChain({ rules, major, alertmanager, routingOptions }: Config): Chain {
  const problems: Problem[] = [];
  const attempt = attemptInto(problems);
  const ruleSet = attempt(() => loadRules(rules, major));
  const routing = alertmanager === undefined ? undefined : attempt(() => loadRouting(alertmanager, routingOptions));
  if (!ruleSet || problems.length > 0) throw new InputError(problems);
  return { ruleSet, routing, stackProblems: routing?.problems ?? [] };
}
