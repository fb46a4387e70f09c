// A team's rules and routes, and what in their files keeps an alert from its receiver.

import { attemptInto } from "../../base/attempt.js";
import type { Problem } from "../../base/problem.js";
import { InputError } from "../../base/problem.js";
import type { RoutingConfig } from "../../prometheus/routing/config.js";
import { loadRouting } from "../../prometheus/routing/load.js";
import { inspectRules } from "../../prometheus/rules/load.js";
import type { RuleSet } from "../../prometheus/rules/rule-set.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import type { Config } from "../../setup/config/config.js";
import { prometheusProblems } from "../stack/prometheus.js";

export interface Chain {
  ruleSet: RuleSet;
  routing: RoutingConfig | undefined;
  stackProblems: StackProblem[];
}

/** What loads. The rest is added to `problems`, so that a bad rule file doesn't hide a bad Alertmanager config. */
export function inspectChain(config: Config, problems: Problem[]): Chain {
  const { rules, major, alertmanager, routingOptions } = config;
  const attempt = attemptInto(problems);
  const { ruleSet, problems: unloaded } = inspectRules(rules, major);
  problems.push(...unloaded);
  const routing = alertmanager === undefined ? undefined : attempt(() => loadRouting(alertmanager, routingOptions));
  const inPrometheus = attempt(() => prometheusProblems(config, ruleSet, routing)) ?? [];
  return { ruleSet, routing, stackProblems: [...inPrometheus, ...(routing?.problems ?? [])] };
}

export function loadChain(config: Config): Chain {
  const problems: Problem[] = [];
  const chain = inspectChain(config, problems);
  if (problems.length > 0) throw new InputError(problems);
  return chain;
}
