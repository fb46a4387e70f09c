// The chain under test: a team's rules, routes and dashboard, loaded once for all runs.

import { attemptInto } from "../../base/attempt.js";
import { InputError, type Problem } from "../../base/problem.js";
import type { RoutingConfig } from "../../prometheus/routing/config.js";
import { loadRouting } from "../../prometheus/routing/load.js";
import { loadRules } from "../../prometheus/rules/load.js";
import type { RuleOptions } from "../../prometheus/rules/plan.js";
import { pastNeeded } from "../../prometheus/rules/plan.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import type { Config } from "../../setup/config/config.js";
import type { Plan } from "../../setup/scenario/plan.js";
import { type Panels, panelsFor } from "../panels/panels.js";
import type { RuleScope } from "../rules/scope.js";
import { scopeRules } from "../rules/scope.js";
import { calendarTimes } from "./calendar.js";

export interface Monitoring {
  config: Config;
  ruleSet: RuleSet;
  routing: RoutingConfig | undefined;
  scope: RuleScope;
  panels: Panels;
  /** The rules to evaluate. */
  only: Rule[];
  /** How much healthy past the series of this name need, or undefined if nothing reads them. */
  past(name: string): number | undefined;
  /** One moment for each way in which the rules can read the calendar. Empty if none does. */
  calendar: number[];
}

export type Chain = Pick<Monitoring, "ruleSet" | "routing">;

/** A bad rule file doesn't hide a bad Alertmanager config. */
function loadChain({ rules, major, alertmanager }: Config): Chain {
  const problems: Problem[] = [];
  const attempt = attemptInto(problems);
  const ruleSet = attempt(() => loadRules(rules, major));
  const routing = alertmanager === undefined ? undefined : attempt(() => loadRouting(alertmanager));
  if (!ruleSet || problems.length > 0) throw new InputError(problems);
  return { ruleSet, routing };
}

/** Rules and routes that are already in memory take the place of the config's files. */
export function loadMonitoring(config: Config, plans: Plan[], { ruleSet, routing } = loadChain(config)): Monitoring {
  const scope = scopeRules(ruleSet, config);
  const panels = panelsFor(config, plans, ruleSet);
  const only = [...scope.evaluated, ...panels.rules];
  const needed = pastNeeded(ruleSet, { interval: config.intervals.evaluation, queryOffset: config.queryOffset, only });
  const past = (name: string): number | undefined => Math.max(needed(name), panels.past(name)) || undefined;
  return {
    config,
    ruleSet,
    routing,
    scope,
    panels,
    only,
    past,
    calendar: calendarTimes(scope.evaluated, config.major),
  };
}

/** `phase` is a moment at which rules are evaluated, in milliseconds from the start. */
export function ruleOptions({ config, only }: Monitoring, start: number, duration: number, phase = 0): RuleOptions {
  const { intervals, queryOffset, externalLabels } = config;
  const interval = intervals.evaluation;
  return { start, end: start + duration, interval, phase: start + phase, queryOffset, externalLabels, only };
}
