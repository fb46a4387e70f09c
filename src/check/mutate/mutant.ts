import { InputError } from "../../base/problem.js";
import { PromqlError } from "../../prometheus/promql/error.js";
import { rulesReadBy } from "../../prometheus/rules/dependencies.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import { loadMonitoring, type Monitoring } from "../run/monitoring.js";
import type { Mutation } from "./mutation.js";
import { routeMutations } from "./routes.js";
import { ruleMutations } from "./rules.js";

/** A mutation that loads. */
export interface Mutant {
  monitoring: Monitoring;
  /** The rules that it changed, in its own rule set. None if it changed the routes. */
  changed: Rule[];
  /** Those, and the evaluated rules that read them. */
  affected: Rule[];
}

export function mutationsOf(original: Monitoring): Mutation[] {
  return [...ruleMutations(original), ...routeMutations(original)];
}

/** `loaded` has each mutation's mutant, or why it doesn't load. */
export function loadMutants(
  original: Monitoring,
  mutations = mutationsOf(original),
): { loaded: (Mutant | string)[]; valid: Mutant[] } {
  const loaded = mutations.map((mutation) => loadMutant(mutation, original));
  return { loaded, valid: loaded.filter((mutant) => typeof mutant !== "string") };
}

export function loadMutant({ apply }: Mutation, original: Monitoring): Mutant | string {
  try {
    const { ruleSet, routing } = apply();
    if (ruleSet === original.ruleSet) return { monitoring: { ...original, routing }, changed: [], affected: [] };
    const monitoring = loadMonitoring(original.config, original.plans, {
      ruleSet,
      routing,
      stackProblems: original.stackProblems,
    });
    const changed = ruleSet.rules.filter((rule) => differ(rule, original.ruleSet.rules[rule.index]!));
    const readsChange = (of: Monitoring, { index }: Rule): boolean =>
      [of.ruleSet.rules[index]!, ...rulesReadBy(of.ruleSet, of.ruleSet.rules[index]!)].some((read) =>
        changed.some((rule) => rule.index === read.index),
      );
    // A new severity can hide an alert from a rule that read it in ALERTS.
    const affected = [...new Set(monitoring.only)].filter(
      (rule) => readsChange(monitoring, rule) || readsChange(original, rule),
    );
    return { monitoring, changed, affected };
  } catch (error) {
    if (error instanceof InputError) return error.problems[0]!.message;
    if (error instanceof PromqlError) return error.message;
    throw error;
  }
}

function differ(a: Rule, b: Rule): boolean {
  return (["text", "holdFor", "keepFiringFor", "labels"] as const).some((field) => a[field] !== b[field]);
}
