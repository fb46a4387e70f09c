import { memo } from "../../base/memo.js";
import type { Problem } from "../../base/problem.js";
import { routingFindings } from "../../prometheus/routing/findings.js";
import { rulesReadBy } from "../../prometheus/rules/dependencies.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import type { Config } from "../../setup/config/config.js";
import { type Chain, inspectChain } from "../run/chain.js";
import { bucketProblems } from "./buckets.js";
import { dilutionProblems } from "./dilution.js";
import { reversedInhibitionProblems } from "./inhibitions.js";
import { lifetimeProblems, readsOnlyLatest } from "./lifetime.js";
import { nativeReads } from "./native.js";
import { crossInhibitionProblems, mixingProblems } from "./other-servers.js";
import type { ExprProblem, RuleProblem, WiringProblem } from "./problem.js";
import { selectorProblems } from "./selectors.js";
import { windowProblems } from "./windows.js";
import { wiringProblems } from "./wiring.js";

/** Those of kind `file` come worded from the loaders and from the routing tree. */
export type MonitoringProblem = RuleProblem | WiringProblem | { kind: "file"; problem: Problem };

/** Without `loaded`, it reads the files itself, and what doesn't load comes first. */
export function monitoringProblems(config: Config, loaded?: Chain): MonitoringProblem[] {
  const unloaded: Problem[] = [];
  const { ruleSet, routing, stackProblems } = loaded ?? inspectChain(config, unloaded);
  const inFile = (problem: Problem): MonitoringProblem => ({ kind: "file", problem });
  return [
    ...unloaded.map(inFile),
    ...stackProblems.map(({ problem }) => inFile(problem)),
    ...wiringProblems(ruleSet, config, stackProblems),
    ...ruleProblems(ruleSet, config),
    ...mixingProblems(config, ruleSet).map(inFile),
    ...(routing ? routingFindings(routing, Date.now()).map(inFile) : []),
    ...(routing ? reversedInhibitionProblems(config, routing).map(inFile) : []),
    ...(routing ? crossInhibitionProblems(config, ruleSet, routing).map(inFile) : []),
  ];
}

/** A problem in a recording rule is one of each alert that depends on it. */
export function ruleProblems(ruleSet: RuleSet, config: Config): RuleProblem[] {
  const alerts = ruleSet.rules.filter(({ kind }) => kind === "alert");
  const native = new Map(alerts.map((alert) => [alert, nativeReads(alert, ruleSet, config)]));
  const nativeSelectors = new Set<unknown>([...native.values()].flat().map(({ selector }) => selector));
  const problemsIn = memo((rule: Rule): ExprProblem[] => {
    const all = [selectorProblems, bucketProblems, windowProblems, lifetimeProblems, dilutionProblems]
      .flatMap((find) => find(rule, ruleSet, config))
      .filter(({ at }) => !nativeSelectors.has(at));
    const keys = all.map(({ at: _, ...diagnosis }) => JSON.stringify(diagnosis));
    return all.filter((_, i) => keys.indexOf(keys[i]!) === i);
  });
  return alerts.flatMap((alert) => {
    const placed = ({ node }: Rule, { at, ...diagnosis }: ExprProblem): RuleProblem => ({
      ...diagnosis,
      alert: alert.name,
      place: node.at("expr").placeIn(at.from, at.to),
    });
    const needed = native.get(alert)!.find(({ hasFallback }) => !hasFallback);
    const rules = [alert, ...rulesReadBy(ruleSet, alert).filter(({ kind }) => kind === "record")];
    const found = rules
      .flatMap((rule) => problemsIn(rule).map((problem) => placed(rule, problem)))
      .filter(({ kind }) => kind !== "lifetime" || rules.every(readsOnlyLatest));
    if (!needed) return found;
    const { rule, selector } = needed;
    return [placed(rule, { kind: "native_histogram", at: selector, metric: selector.name! }), ...found];
  });
}
