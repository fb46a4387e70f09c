// What tells that a rule will do as another did.

import { groupBy, memo } from "../promql/memo.js";
import { ruleReads } from "./dependencies.js";
import { planRules, type RuleOptions } from "./plan.js";
import type { Rule, RuleSet } from "./rule-set.js";

/** All that a rule itself says of which samples it writes. */
export const definitionOf = memo(
  ({ kind, name, text, holdFor, keepFiringFor, labels, group }: Rule): string =>
    JSON.stringify([kind, name, text, holdFor, keepFiringFor, labels, group.limit]),
  new WeakMap(),
);

/**
 * For each rule that is evaluated, a digest that two rules share only if they give the same alerts, and fail alike, under
 * the same options on the same series. `past` says how far back those go. A rule has none if it is in a loop or reads
 * series of any name, and there are none at all if a template has a query, which may read anything.
 */
export function ruleSignatures(
  ruleSet: RuleSet,
  options: RuleOptions,
  past: (name: string) => number | undefined,
  digestOf: (text: string) => string,
): Map<Rule, string | undefined> | undefined {
  const tasks = planRules(ruleSet, options).flat();
  if (tasks.some(({ rule }) => hasQuery(rule))) return undefined;
  const alone = new Map<Rule, string | undefined>();
  for (const { rule, head, grid, queryOffset, inputs } of tasks) {
    const names = ruleReads(ruleSet, rule).map(({ selector }) => selector.name);
    const read = [...inputs].map(([producer, timing]) => [alone.get(producer), timing]);
    const isKnown = !names.includes(undefined) && read.every(([input, timing]) => input && timing !== "stepwise");
    const parts = isKnown && [rule.annotations, head, grid.step, queryOffset, read, names.map((name) => past(name!))];
    alone.set(rule, parts ? digestOf(definitionOf(rule) + JSON.stringify(parts)) : undefined);
  }
  // A rule fails if another in its group writes the same series first, so those of one name stand or fall together.
  const signatures = new Map<Rule, string | undefined>();
  for (const ofGroup of groupBy(alone.keys(), ({ group }) => group).values()) {
    for (const rivals of groupBy(ofGroup, writtenName).values()) {
      const all = rivals.map((rule) => alone.get(rule));
      for (const rule of rivals)
        signatures.set(rule, all.includes(undefined) ? undefined : digestOf([alone.get(rule), ...all].join()));
    }
  }
  return signatures;
}

/** A recording rule may be named ALERTS, and then it is a rival of every alert in its group. */
function writtenName({ name, group }: Rule): string {
  return group.rules.some((rule) => rule.kind === "record" && rule.name.startsWith("ALERTS")) ? "" : name;
}

export function hasQuery({ templates }: Rule): boolean {
  return [...templates.labels, ...templates.annotations].some(([, template]) => template.asksPrometheus);
}
