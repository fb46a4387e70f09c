// Most mutants do in most runs just what the original did. Finding that out costs only the affected rules.
import { isDeepStrictEqual } from "node:util";
import { evaluateRules } from "../alerting/rules/evaluate.js";
import type { Rule } from "../alerting/rules/rule-set.js";
import { memo } from "../promql/memo.js";
import type { Monitoring } from "../run/monitoring.js";
import type { Plan } from "../scenario/plan.js";
import type { Mutant } from "./mutant.js";
import type { Original } from "./stage.js";

/** False only if the judge would be given the same, at every timing that it tried. */
export type Screen = (plan: Plan, tried: Original[]) => boolean;

export function screenFor({ monitoring, changed, affected }: Mutant, original: Monitoring): Screen {
  if (changed.length === 0)
    return (_, tried) => tried.some(({ evaluation }) => evaluation.episodes.some(({ firedAt }) => firedAt));
  const frameOf = ({ scope, calendar, only }: Monitoring): unknown => [
    scope.outOfScope,
    calendar,
    new Set(only.map(({ index }) => index)),
  ];
  if (!isDeepStrictEqual(frameOf(monitoring), frameOf(original))) return () => true;

  const isAffected = ({ rule }: { rule: number }): boolean => affected.some(({ index }) => index === rule);
  const isOnPanel = affected.some((rule) => monitoring.panels.rules.includes(rule));
  const isRecorded = affected.some(({ kind }) => kind === "record");
  const queries = ({ templates }: Rule): boolean =>
    [...templates.labels, ...templates.annotations].some(([, template]) => template.asksPrometheus);
  const differs = memo(({ series, options, evaluation: before }: Original) => {
    const theirs = before.episodes.filter(isAffected);
    // A template may query any rule. And how near a blip came to its `for` decides which other timings are tried.
    if (isRecorded && before.episodes.some(({ rule }) => queries(original.ruleSet.rules[rule]!))) return true;
    if (theirs.length > 0 && changed.some(({ index, holdFor }) => original.ruleSet.rules[index]!.holdFor !== holdFor))
      return true;
    const after = evaluateRules(monitoring.ruleSet, series, { ...options, only: affected }, before);
    return after.failures.length > 0 || !isDeepStrictEqual(after.episodes.filter(isAffected), theirs);
  }, new WeakMap());
  return ({ expect }, tried) => (isOnPanel && expect.some(({ kind }) => kind === "panel")) || tried.some(differs);
}
