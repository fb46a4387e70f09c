// What can be told of a team's monitoring without running a scenario.

import { attemptInto } from "../../base/attempt.js";
import type { Problem } from "../../base/problem.js";
import type { RoutingConfig } from "../../prometheus/routing/config.js";
import { routingFindings } from "../../prometheus/routing/findings.js";
import { loadRouting } from "../../prometheus/routing/load.js";
import { rulesReadBy } from "../../prometheus/rules/dependencies.js";
import { inspectRules } from "../../prometheus/rules/load.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import type { Config } from "../../setup/config/config.js";
import { nativeProblem, nativeReads } from "../judge/native.js";
import { bucketFlaws } from "./buckets.js";
import { dilutionFlaws } from "./dilution.js";
import type { Flaw } from "./flaw.js";
import { selectorFlaws } from "./selectors.js";
import { windowFlaws } from "./windows.js";
import { wiringFlaws } from "./wiring.js";

export interface Finding extends Problem {
  alert?: string;
}

export interface Loaded {
  ruleSet: RuleSet;
  routing?: RoutingConfig;
}

/** Without `loaded`, it reads the files itself, and what doesn't load comes first among the findings. */
export function findingsOf(config: Config, loaded?: Loaded): Finding[] {
  const problems: Problem[] = [];
  const { ruleSet, routing } = loaded ?? loadWhatLoads(config, problems);
  return [
    ...problems,
    ...wiringFlaws(config, ruleSet),
    ...ruleFindings(config, ruleSet),
    ...(routing ? routingFindings(routing, Date.now()) : []),
  ];
}

function loadWhatLoads({ rules, major, alertmanager }: Config, problems: Problem[]): Loaded {
  const inspected = inspectRules(rules, major);
  problems.push(...inspected.problems);
  const routing = alertmanager === undefined ? undefined : attemptInto(problems)(() => loadRouting(alertmanager));
  return { ruleSet: inspected.ruleSet, routing };
}

/** A flaw in a recording rule is a finding for each alert that depends on it. */
function ruleFindings(config: Config, ruleSet: RuleSet): Finding[] {
  const alerts = ruleSet.rules.filter(({ kind }) => kind === "alert");
  const native = new Map(alerts.map((alert) => [alert, nativeReads(alert, ruleSet, config)]));
  const nativeSelectors = new Set<unknown>([...native.values()].flat().map(({ selector }) => selector));
  const known = new Map<Rule, Problem[]>();
  const problemsOf = (rule: Rule): Problem[] => {
    if (!known.has(rule)) {
      const flaws = [selectorFlaws, bucketFlaws, windowFlaws, dilutionFlaws]
        .flatMap((find) => find(rule, ruleSet, config))
        .filter(({ at }) => !nativeSelectors.has(at));
      const isFirst = (flaw: Flaw, i: number): boolean =>
        flaws.findIndex(({ message }) => message === flaw.message) === i;
      const placed = ({ at, ...flaw }: Flaw): Problem => ({ ...rule.node.at("expr").placeIn(at.from, at.to), ...flaw });
      known.set(rule, flaws.filter(isFirst).map(placed));
    }
    return known.get(rule)!;
  };
  return alerts.flatMap((alert) => {
    const rules = [alert, ...rulesReadBy(ruleSet, alert).filter(({ kind }) => kind === "record")];
    const needed = native.get(alert)!.find(({ hasFallback }) => !hasFallback);
    const problems = [...(needed ? [nativeProblem(alert, needed)] : []), ...rules.flatMap(problemsOf)];
    return problems.map((problem) => ({ ...problem, alert: alert.name }));
  });
}
