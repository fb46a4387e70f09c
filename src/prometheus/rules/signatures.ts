// What tells that a rule will do as another did.

import { hash } from "node:crypto";
import { definitionOf, rivalsOf } from "./definition.js";
import { ruleReads } from "./dependencies.js";
import { intervalOf, type RuleOptions, turnOrder, untimedPlan } from "./plan.js";
import type { Rule, RuleSet } from "./rule-set.js";

export const digestOf = (text: string): string => hash("sha256", text, "base64url");

/**
 * For each rule that is evaluated, a digest that two rules share only if they give the same alerts, and fail alike, under
 * the same options on the same series. `past` says how far back those go. A rule has none if it is in a loop or reads
 * series of any name. It says nothing of an evaluation that had an unforeseen query.
 */
export function ruleSignatures(
  ruleSet: RuleSet,
  options: RuleOptions,
  past: (name: string) => number | undefined,
): Map<Rule, string | undefined> {
  const tasks = untimedPlan(ruleSet, options).flat();
  const alone = new Map<Rule, string | undefined>();
  for (const { rule, head, resumed, queryOffset, inputs } of tasks) {
    const names = ruleReads(ruleSet, rule).map(({ selector }) => selector.name);
    const read = [...inputs].map(([producer, timing]) => [
      alone.get(producer),
      timing,
      turnOrder(producer, rule, options) < 0,
    ]);
    const isKnown = !names.includes(undefined) && read.every(([input, timing]) => input && timing !== "stepwise");
    const parts = isKnown && [
      rule.annotations,
      head,
      resumed,
      intervalOf(rule, options),
      queryOffset,
      read,
      names.map((name) => past(name!)),
    ];
    alone.set(rule, parts ? digestOf(definitionOf(rule) + JSON.stringify(parts)) : undefined);
  }
  // Whether a rule fails depends on its rivals too.
  const together = (rule: Rule): string | undefined => {
    const all = [rule, ...rivalsOf(rule)].filter((one) => alone.has(one)).map((one) => alone.get(one));
    return all.includes(undefined) ? undefined : digestOf(all.join());
  };
  return new Map([...alone.keys()].map((rule) => [rule, together(rule)]));
}
