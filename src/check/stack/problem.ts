import type { Place } from "../../base/problem.js";
import { rulesReadBy } from "../../prometheus/rules/dependencies.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import type { Config } from "../../setup/config/config.js";
import type { DeployedPrometheus } from "../../setup/config/deployed.js";
import type { RuleInput } from "../rules/input.js";
import type { RuleScope } from "../rules/scope.js";

export interface StackContext extends DeployedPrometheus {
  config: Config;
  ruleSet: RuleSet;
  scope: RuleScope;
}

interface Description extends Omit<StackProblem, "isCertain" | "problem"> {
  place: Place;
  message: string;
  next: string;
  /** Makes it uncertain: the name under `vouch` that settles it, and when to add it, as in "If it is mounted there". */
  unless?: { vouch: string; when: string };
}

/** Nothing if the user has vouched for it, or if it stops no rule. */
export function stackProblem(
  { config }: StackContext,
  { place, message, next, unless, ...rest }: Description,
): StackProblem[] {
  if (rest.rules?.length === 0 || (unless && config.stack.vouched.includes(unless.vouch))) return [];
  const settle = unless
    ? ` ${unless.when}, add "vouch: [${unless.vouch}]" under \`prometheus\` in firedrill.yaml.`
    : "";
  return [{ ...rest, isCertain: !unless, problem: { ...place, message, next: `${next}${settle}` } }];
}

export const IF_ELSEWHERE =
  'If another program evaluates the rules, add "rules: elsewhere" under `prometheus` in firedrill.yaml.';

/** The alerts in scope that are among these rules, or read one of them. */
export function alertsNeeding({ ruleSet, scope }: StackContext, rules: readonly Rule[]): number[] {
  const needed = new Set(rules);
  return scope.alerts
    .filter((alert) => [alert, ...rulesReadBy(ruleSet, alert)].some((rule) => needed.has(rule)))
    .map(({ index }) => index);
}

/** The alerts in scope with such an input. */
export const alertsReading = ({ scope }: StackContext, reads: (input: RuleInput) => boolean): number[] =>
  scope.alerts.map(({ index }) => index).filter((index) => scope.inputs[index]!.some(reads));
