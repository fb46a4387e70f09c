// Most mutants do in most runs just what the original did. Finding that out costs only the affected rules.
import { isDeepStrictEqual } from "node:util";
import { memo } from "../../base/memo.js";
import { ruleReads } from "../../prometheus/rules/dependencies.js";
import { evaluateRules } from "../../prometheus/rules/evaluate.js";
import type { Monitoring } from "../run/monitoring.js";
import type { Mutant } from "./mutant.js";
import type { Original } from "./shared-work.js";

export interface Screen {
  /** False only if the mutant's alerts, and so its notifications, are sure to be the original's. */
  mayDiffer(original: Original): boolean;
  /** Whether a panel reads a rule that it affects. */
  isOnPanel: boolean;
}

export function screenFor({ monitoring, changed, affected }: Mutant, original: Monitoring): Screen {
  const frameOf = ({ scope, calendar, only }: Monitoring): unknown => [
    scope.outOfScope,
    calendar,
    new Set(only.map(({ index }) => index)),
  ];
  if (!isDeepStrictEqual(frameOf(monitoring), frameOf(original))) return { mayDiffer: () => true, isOnPanel: true };

  const isAffected = ({ rule }: { rule: number }): boolean => affected.some(({ index }) => index === rule);
  const queriesAffected = ({ rule }: { rule: number }): boolean =>
    ruleReads(original.ruleSet, original.ruleSet.rules[rule]!).some(
      ({ inTemplate, producers }) => inTemplate && producers.some(({ index }) => isAffected({ rule: index })),
    );
  const isHeldOtherwise = changed.some(({ index, holdFor }) => original.ruleSet.rules[index]!.holdFor !== holdFor);
  const mayDiffer = ({ series, options, evaluation: before }: Original): boolean => {
    if (changed.length === 0) return before.alerts.some(({ firedAt }) => firedAt !== undefined);
    const theirs = before.alerts.filter(isAffected);
    // A template may query an affected rule. And how near a blip came to its `for` decides which other timings are tried.
    if (before.alerts.some(queriesAffected)) return true;
    if (isHeldOtherwise && theirs.length > 0) return true;
    const after = evaluateRules(monitoring.ruleSet, series, { ...options, only: affected }, before);
    return after.failures.length > 0 || !isDeepStrictEqual(after.alerts.filter(isAffected), theirs);
  };
  return {
    mayDiffer: memo(mayDiffer, new WeakMap()),
    isOnPanel: affected.some((rule) => monitoring.panels.rules.includes(rule)),
  };
}
