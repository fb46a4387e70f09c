// Which rules read what other rules write.

import { groupBy, memo } from "../../base/memo.js";
import type { Expr, Selector } from "../promql/ast.js";
import { PromqlError } from "../promql/error.js";
import { dropLabels } from "../promql/labels.js";
import { parseOnce } from "../promql/parse.js";
import { findSelectors, type Read } from "../promql/reads.js";
import type { Labels, PrometheusMajor } from "../promql/series.js";
import type { Template } from "../template/render.js";
import type { Rule, RuleSet } from "./rule-set.js";

export const ALERTS = "ALERTS";
export const ALERTS_FOR_STATE = "ALERTS_FOR_STATE";

/** All that the graph needs, so that it also serves rules that come from a running Prometheus, and have no file. */
export type GraphRule = Pick<Rule, "kind" | "name" | "labels" | "expr"> & Partial<Pick<Rule, "templates">>;

export interface GraphRules<R extends GraphRule> {
  rules: readonly R[];
  major: PrometheusMajor;
}

interface RuleRead<R = Rule> extends Read {
  producers: R[];
  /** It is in a template's query, so it has no say in whether the alert fires. */
  inTemplate?: true;
}

/** Those of a template's strings that are queries. One is often a pattern for printf, so only its metric names can be trusted. */
export function queriesIn({ queries }: Template, major: PrometheusMajor): Expr[] {
  return queries.flatMap((text) => {
    try {
      return parseOnce(text.replaceAll("%q", '""'), major);
    } catch (error) {
      if (error instanceof PromqlError) return [];
      throw error;
    }
  });
}

/** As if no rule wrote what it reads. Most are so, and the hundreds of mutants of a rule set share them. */
const readsOf = memo(
  (expr: Expr): RuleRead<never>[] => findSelectors(expr).map((read) => ({ producers: [], ...read })),
  new WeakMap(),
);

const namesReadBy = memo(
  (query: Expr): RuleRead<never>[] =>
    readsOf(query).map(({ selector, ...read }) => ({
      ...read,
      selector: { ...selector, matchers: selector.matchers.filter(({ name }) => name === "__name__") },
      inTemplate: true,
    })),
  new WeakMap(),
);

/** Mutants and edits share a rule's templates too. */
const templateReads = memo((major: PrometheusMajor) =>
  memo(({ labels, annotations }: Rule["templates"]): RuleRead<never>[] => {
    const queries = [...labels, ...annotations].flatMap(([, one]) => queriesIn(one, major));
    return queries.flatMap((query) => namesReadBy(query));
  }, new WeakMap()),
);

/** An alerting rule's name and labels, without those that a template fills in. */
export function fixedLabels({ name, labels }: Pick<Rule, "name" | "labels">): Labels {
  return { ...Object.fromEntries(Object.entries(labels).filter(([, text]) => !text.includes("{{"))), alertname: name };
}

/** The labels that are the same on all that a rule writes under one name. */
function outputsOf(rule: GraphRule): Labels[] {
  if (rule.kind === "record") return [{ ...rule.labels, __name__: rule.name }];
  const constant = dropLabels(fixedLabels(rule), ["alertstate"]);
  return [ALERTS, ALERTS_FOR_STATE].map((__name__) => ({ ...constant, __name__ }));
}

type Sought = Pick<Selector, "name" | "matchers">;

interface Graph<R> {
  producers(selector: Sought): R[];
  reads(rule: R): RuleRead<R>[];
  /** Without those of its templates. */
  exprReads(rule: R): RuleRead<R>[];
  upstream(rule: R): R[];
}

const graphOf = memo(buildGraph<GraphRule>, new WeakMap()) as typeof buildGraph;

function buildGraph<R extends GraphRule>({ rules, major }: GraphRules<R>): Graph<R> {
  const outputs = rules.flatMap((rule) => outputsOf(rule).map((labels) => ({ rule, labels })));
  const byName = groupBy(outputs, ({ labels }) => labels.__name__);
  const producers = ({ name, matchers }: Sought): R[] => {
    const candidates = name === undefined ? outputs : (byName.get(name) ?? []);
    const possible = candidates.filter(({ labels }) =>
      matchers.every((matcher) => !Object.hasOwn(labels, matcher.name) || matcher.test(labels[matcher.name]!)),
    );
    return [...new Set(possible.map(({ rule }) => rule))];
  };
  const reads = memo((rule: R): RuleRead<R>[] =>
    [...readsOf(rule.expr), ...(rule.templates ? templateReads(major)(rule.templates) : [])].map((read) => {
      const found = producers(read.selector);
      return found.length > 0 ? { ...read, producers: found } : read;
    }),
  );
  const exprReads = memo((rule: R) => reads(rule).filter(({ inTemplate }) => !inTemplate));
  const upstream = memo((rule: R): R[] => {
    const found = new Set<R>();
    const addInputsOf = (reader: R): void => {
      for (const read of exprReads(reader)) for (const producer of read.producers) found.add(producer);
    };
    addInputsOf(rule);
    for (const reader of found) addInputsOf(reader);
    return [...found];
  });
  return { producers, reads, exprReads, upstream };
}

/** The rules that may write a series that the selector matches. */
export function findProducers<R extends GraphRule>(ruleSet: GraphRules<R>, selector: Sought): R[] {
  return graphOf(ruleSet).producers(selector);
}

export function ruleReads<R extends GraphRule>(ruleSet: GraphRules<R>, rule: R): RuleRead<R>[] {
  return graphOf(ruleSet).reads(rule);
}

/** Directly or through others. It is among them itself only if it reads its own output. */
export function rulesReadBy<R extends GraphRule>(ruleSet: GraphRules<R>, rule: R): readonly R[] {
  return graphOf(ruleSet).upstream(rule);
}

/** The selectors of scraped series that a rule depends on in the end, each with the rule that holds it. */
export function scrapedSelectors<R extends GraphRule>(
  ruleSet: GraphRules<R>,
  rule: R,
): { selector: Selector; rule: R }[] {
  return [...new Set([rule, ...rulesReadBy(ruleSet, rule)])].flatMap((holder) =>
    graphOf(ruleSet)
      .exprReads(holder)
      .filter(({ selector, producers }) => producers.length === 0 || selector.name === undefined)
      .map(({ selector }) => ({ selector, rule: holder })),
  );
}

/**
 * The rules and all that they read, each after what it reads. Rules that read each other form one stage, and every other
 * stage is a single rule (Tarjan's strongly connected components).
 */
export function evaluationStages(ruleSet: RuleSet, rules: readonly Rule[]): Rule[][] {
  const stages: Rule[][] = [];
  const path: Rule[] = [];
  const depths = new Map<Rule, number>();
  const visit = (rule: Rule): number => {
    const known = depths.get(rule);
    if (known !== undefined) return known;
    const depth = path.push(rule) - 1;
    depths.set(rule, depth);
    const producers = ruleReads(ruleSet, rule).flatMap((read) => read.producers);
    const lowest = producers.reduce((least, producer) => Math.min(least, visit(producer)), depth);
    if (lowest < depth) return lowest;
    stages.push(path.splice(depth));
    for (const member of stages.at(-1)!) depths.set(member, Number.POSITIVE_INFINITY);
    return Number.POSITIVE_INFINITY;
  };
  for (const rule of rules) visit(rule);
  return stages;
}
