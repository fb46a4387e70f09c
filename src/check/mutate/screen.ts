// Most mutants do in most runs just what the original did. Finding that out costs only the affected rules.
import { isDeepStrictEqual } from "node:util";
import { memo, reusingLast } from "../../base/memo.js";
import { ruleReads } from "../../prometheus/rules/dependencies.js";
import { evaluateRules, type RuleSetResult } from "../../prometheus/rules/evaluate.js";
import type { RuleOptions } from "../../prometheus/rules/plan.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import type { Plan } from "../../setup/scenario/plan.js";
import type { Monitoring } from "../run/monitoring.js";
import type { Mutant } from "./mutant.js";
import type { Original } from "./shared-work.js";

export interface Screen {
  /** False only if the mutant's alerts, and so its notifications, are sure to be the original's. */
  mayDiffer(original: Original): boolean;
  /** Whether one of this plan's panels reads a rule that it affects. */
  isOnPanel(plan: Plan): boolean;
  /** The mutant's rules on the original's series. Only those that it affects are evaluated. */
  evaluate(original: Original, options: RuleOptions): RuleSetResult;
}

export function screenFor({ monitoring, changed, affected }: Mutant, original: Monitoring): Screen {
  const evaluate: Screen["evaluate"] = ({ series, evaluation, healthy }, options) => {
    const resumesFrom = healthy && { writtenBy: (rule: Rule) => wholeOn(healthy).writtenBy(rule) };
    return evaluateRules(monitoring.ruleSet, series, { ...options, resumesFrom }, evaluation);
  };
  // To keep more for each mutant would take much memory.
  const wholeOn = reusingLast((one: Original) => evaluate(one, { ...one.options, only: monitoring.only }), Object.is);
  const frameOf = ({ scope, calendar, shortestUptime, only }: Monitoring): unknown => [
    scope.outOfScope,
    calendar,
    shortestUptime,
    new Set(only.map(({ index }) => index)),
  ];
  if (!isDeepStrictEqual(frameOf(monitoring), frameOf(original)))
    return { mayDiffer: () => true, isOnPanel: () => true, evaluate };

  const isAffected = ({ rule }: { rule: number }): boolean => affected.some(({ index }) => index === rule);
  const queriesAffected = ({ rule }: { rule: number }): boolean =>
    ruleReads(original.ruleSet, original.ruleSet.rules[rule]!).some(
      ({ inTemplate, producers }) => inTemplate && producers.some(({ index }) => isAffected({ rule: index })),
    );
  const recordsAnew = changed.some(({ kind }) => kind === "record");
  const isHeldOtherwise = changed.some(({ index, holdFor }) => original.ruleSet.rules[index]!.holdFor !== holdFor);
  const mayDiffer = (one: Original): boolean => {
    const before = one.evaluation;
    if (changed.length === 0) return before.alerts.some(({ firedAt }) => firedAt !== undefined);
    const theirs = before.alerts.filter(isAffected);
    // A template may query an affected rule. And how near a blip came to its `for` decides which other timings are tried.
    if (before.alerts.some(queriesAffected)) return true;
    if (isHeldOtherwise && theirs.length > 0) return true;
    const after = one.healthy || !recordsAnew ? evaluate(one, { ...one.options, only: affected }) : wholeOn(one);
    return after.failures.length > 0 || !isDeepStrictEqual(after.alerts.filter(isAffected), theirs);
  };
  return {
    mayDiffer: memo(mayDiffer, new WeakMap()),
    isOnPanel: (plan) => monitoring.panels.rulesFor(plan).some((rule) => affected.includes(rule)),
    evaluate,
  };
}
