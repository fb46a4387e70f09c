// The rules that could meet an expectation, and when.

import { fixedLabels } from "../../prometheus/rules/dependencies.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import type { AlertExpectation, Urgency } from "../../setup/scenario/plan.js";
import type { Policy, RunRecord } from "../judge/record.js";

/** The alerting rules that could meet this expectation, in scope or not. */
export function rulesFor(told: AlertExpectation, rules: readonly Rule[], policy: Policy): Rule[] {
  return rules.filter(
    (rule) => rule.kind === "alert" && (told.alert ?? rule.name) === rule.name && mayHave(rule, told.urgency, policy),
  );
}

export function mayHave(rule: Rule, urgency: Urgency, policy: Policy): boolean {
  const fixed = fixedLabels(rule);
  return Object.entries(policy[urgency].labels).every(([name, values]) =>
    Object.hasOwn(fixed, name) ? values.includes(fixed[name]!) : Object.hasOwn(rule.labels, name),
  );
}

/** When an alert should have been firing, in Unix milliseconds. */
export function expectedSpan(
  told: AlertExpectation,
  { start, plan }: Pick<RunRecord, "start" | "plan">,
): { from: number; to: number } {
  const to = Math.min(plan.duration, Math.max(plan.onset + told.within, plan.lifted ?? Infinity));
  return { from: start + plan.onset, to: start + to };
}
