import { shapesSelected } from "../../model/metrics/scope.js";
import { descendants, type Selector } from "../../prometheus/promql/ast.js";
import { shortWindow } from "../../prometheus/promql/limits.js";
import { findProducers } from "../../prometheus/rules/dependencies.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import type { Config } from "../../setup/config/config.js";
import type { ExprProblem, Interval } from "./problem.js";

/** Windows that are too short to always hold two samples. */
export function windowProblems(rule: Rule, ruleSet: RuleSet, config: Config): ExprProblem[] {
  return descendants(rule.expr).flatMap((call) => {
    if (call.kind !== "call" || call.args[0]?.kind !== "range") return [];
    const at = call.args[0];
    const spacing = sampleSpacing(at.selector, ruleSet, config);
    const short = spacing && shortWindow(call, at.range, spacing.interval);
    if (!spacing || short?.samples !== 2) return [];
    return { kind: "short_window", at, call: call.name, range: at.range, ...spacing, ...short };
  });
}

/** Another target's scrape interval is not ours to know. */
function sampleSpacing(
  selector: Selector,
  ruleSet: RuleSet,
  config: Config,
): { setting: Interval; interval: number } | undefined {
  const producers = findProducers(ruleSet, selector);
  if (producers.length > 0) {
    const intervals = producers.map(({ group }) => group.interval || config.intervals.evaluation);
    return { setting: "evaluation", interval: Math.min(...intervals) };
  }
  const isOurs = shapesSelected(config, selector.matchers).length > 0;
  return isOurs ? { setting: "scrape", interval: config.intervals.scrape } : undefined;
}
