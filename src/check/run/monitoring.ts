// The chain under test: a team's rules, routes and dashboard, loaded once for all runs.

import { memo } from "../../base/memo.js";
import type { RuleOptions, Schedule } from "../../prometheus/rules/plan.js";
import { pastNeeded } from "../../prometheus/rules/plan.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import type { Config } from "../../setup/config/config.js";
import type { Plan } from "../../setup/scenario/plan.js";
import { type Panels, panelsFor } from "../panels/panels.js";
import { shortestUptime } from "../rules/lifetime.js";
import { withOthersInhibitors } from "../rules/other-servers.js";
import type { RuleScope } from "../rules/scope.js";
import { scopeRules } from "../rules/scope.js";
import { calendarTimes } from "./calendar.js";
import type { Chain } from "./chain.js";
import { loadChain } from "./chain.js";

export interface Monitoring extends Chain {
  config: Config;
  plans: Plan[];
  scope: RuleScope;
  panels: Panels;
  /** The rules to evaluate. */
  only: Rule[];
  /** How much healthy past the series of this name need, or undefined if nothing reads them. */
  past(name: string): number | undefined;
  /** The same for a run whose rules resume from its healthy run's, and so need far less. */
  resumedPast(name: string): number | undefined;
  /** Set if a rule reads a counter's total. A pass must then also hold on a process that has been up for only this long. */
  shortestUptime: number | undefined;
  /** One moment for each way in which the rules can read the calendar. Empty if none does. */
  calendar: number[];
}

/** Rules and routes that are already in memory take the place of the config's files. */
export function loadMonitoring(config: Config, plans: Plan[], chain: Chain = loadChain(config)): Monitoring {
  const { ruleSet } = chain;
  const scope = withOthersInhibitors(scopeRules(ruleSet, config), config, chain);
  const panels = panelsFor(config, plans, ruleSet);
  const only = [...scope.evaluated, ...panels.rules];
  const reachOf = (resumes: boolean): ((name: string | undefined) => number) => {
    const needed = pastNeeded(ruleSet, { resumes, ...scheduleOf({ config, only, panels }) });
    return memo((name) => Math.max(needed(name), panels.past(name)));
  };
  const [reach, resumedReach] = [reachOf(false), reachOf(true)];
  return {
    ...chain,
    config,
    plans,
    scope,
    panels,
    only,
    past: (name) => reach(name) || undefined,
    // A variable may name a panel's metric, which must then go back as far as it does in the healthy run.
    resumedPast: (name) => Math.max(resumedReach(name), Math.min(reach(name), panels.past(undefined))) || undefined,
    shortestUptime: shortestUptime(scope.evaluated, config),
    calendar: calendarTimes(scope.evaluated, config.major),
  };
}

/** `phase` is a moment at which rules are evaluated, in milliseconds from the start. */
export function ruleOptions(monitoring: Monitoring, start: number, duration: number, phase = 0): RuleOptions {
  const { externalLabels } = monitoring.config;
  return { start, end: start + duration, phase: start + phase, externalLabels, ...scheduleOf(monitoring) };
}

/** The past that is measured and the past that is evaluated must follow from the same one. */
function scheduleOf({ config, only, panels }: Pick<Monitoring, "config" | "only" | "panels">): Schedule {
  return { interval: config.intervals.evaluation, queryOffset: config.queryOffset, only, alsoRead: panels.past };
}
