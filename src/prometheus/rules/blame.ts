import type { Explanation } from "../promql/explain.js";
import { findProducers } from "./dependencies.js";
import type { Rule, RuleSet } from "./rule-set.js";

interface Blamed {
  rule: Rule;
  found: Explanation;
}

/**
 * From a rule down through the recording rules that left it nothing to read. The last holds the cause.
 * `explain` gives nothing for a rule that did return something, and then so does this.
 */
export function blameChain(
  ruleSet: RuleSet,
  rule: Rule,
  explain: (rule: Rule) => Explanation | undefined,
  path: Rule[] = [rule],
): Blamed[] {
  const found = explain(rule);
  if (!found) return [];
  const chains = (found.selector ? findProducers(ruleSet, found.selector) : [])
    .filter((producer) => !path.includes(producer))
    .map((producer) => blameChain(ruleSet, producer, explain, [...path, producer]));
  const [deeper] = chains;
  if (!deeper || chains.some(({ length }) => length === 0)) return [{ rule, found }];
  const message = `it reads ${found.selector?.name ?? "a recorded series"}, which its rule left empty`;
  return [{ rule, found: { ...found, message, hint: undefined } }, ...deeper];
}
