// What tells that a rule will do as another did.

import { createHash } from "node:crypto";
import { groupBy, memo } from "../../base/memo.js";
import { ALERTS, ruleReads } from "./dependencies.js";
import { intervalOf, type RuleOptions, turnOrder, untimedPlan } from "./plan.js";
import type { Rule, RuleGroup, RuleSet } from "./rule-set.js";

export const digestOf = (text: string): string => createHash("sha256").update(text).digest("base64url");

/** A digest of all that a rule itself says of which samples it writes. */
export const definitionOf = memo(
  ({ kind, name, text, holdFor, keepFiringFor, labels, group }: Rule): string =>
    digestOf(JSON.stringify([kind, name, text, holdFor, keepFiringFor, labels, group.limit])),
  new WeakMap(),
);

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

/** The rules of its group that may write the same series, and so make it fail. It is among them. */
export const rivalsOf = memo(({ kind, name, labels, group }: Rule): Rule[] => {
  const isApart = (other: Rule): boolean =>
    kind === "record" &&
    Object.keys(labels).some((label) => Object.hasOwn(other.labels, label) && other.labels[label] !== labels[label]);
  return (
    namesakesIn(group)
      ?.get(name)
      ?.filter((other) => !isApart(other)) ?? group.rules
  );
}, new WeakMap());

/** Null if a recording rule is named ALERTS, and so is a rival of every alert. */
const namesakesIn = memo(
  ({ rules }: RuleGroup) =>
    rules.some(({ kind, name }) => kind === "record" && name.startsWith(ALERTS))
      ? null
      : groupBy(rules, ({ name }) => name),
  new WeakMap(),
);
