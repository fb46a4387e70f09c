// Which of a running stack's rules a drill is about, and what they can see of a fault in a proxy.

import { parseDuration } from "../../base/duration.js";
import type { ClassifiedSelector } from "../../check/rules/input.js";
import { classifySelector, putsInScope } from "../../check/rules/scope.js";
import { type Family, seriesNames } from "../../model/metrics/family.js";
import { REFERENCE } from "../../model/metrics/reference.js";
import { shapesNamed } from "../../model/metrics/scope.js";
import type { LoadedRule } from "../../prometheus/api/prometheus.js";
import type { Selector } from "../../prometheus/promql/ast.js";
import { dropLabels } from "../../prometheus/promql/labels.js";
import { parse } from "../../prometheus/promql/parse.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { GraphRule } from "../../prometheus/rules/dependencies.js";
import { findProducers, fixedLabels, rulesReadBy, scrapedSelectors } from "../../prometheus/rules/dependencies.js";
import type { AlertExpectation, Plan, Urgency } from "../../setup/scenario/plan.js";
import { losesLabel } from "./label-loss.js";
import type { DrillOptions } from "./options.js";

export interface StackRule extends LoadedRule {
  /** The labels that its alerts are known to have at Alertmanager. */
  known: Labels;
  /** The labels of --match that its expression can leave out. */
  loses: string[];
  urgencies: Urgency[];
  inScope: boolean;
  /** It reads no metric, as the always-firing alert behind a dead man's switch doesn't. */
  isHeartbeat: boolean;
  /** The metrics that it reads and that may be counted inside the server, behind the proxy. */
  inside: string[];
  /** Those of them whose meaning nobody has stated or measured. */
  undeclared: string[];
  /** It reads something, besides `up`, that is not known to be counted inside the server. */
  readsOutside: boolean;
  /** Its longest range, in milliseconds, through recording rules. */
  window: number;
}

/** Stands in for what a rule reads, where it can't be parsed or names no metric. */
const UNREADABLE = "an unknown metric";

export function stackRulesOf(loaded: LoadedRule[], external: Labels, options: DrillOptions, plan: Plan): StackRule[] {
  const { match, config } = options;
  const parsed = loaded.map(parseRule);
  // An alert that another reads through ALERTS doesn't come into scope by that.
  const recording = { rules: parsed.filter(({ kind }) => kind === "record"), major: 3 as const };
  const lacks = (rule: GraphRule, label: string, readers: GraphRule[] = []): boolean => {
    if (Object.hasOwn(rule.labels, label) || readers.includes(rule)) return false;
    return losesLabel(rule.expr, label, (selector) => {
      const producers = findProducers(recording, selector);
      return producers.length > 0 && producers.every((one) => lacks(one, label, [...readers, rule]));
    });
  };
  const queryOf = new Map(parsed.map((rule, i) => [rule, loaded[i]!.query]));
  const isGuessed = ({ name }: Family): boolean =>
    config.guesses.some((guess) => guess.about === "family" && guess.family === name);
  const namesOf = (inputs: ClassifiedSelector[]): string[] => [
    ...new Set(inputs.map(({ selector }) => selector.name ?? UNREADABLE)),
  ];
  const given = Object.fromEntries(match.filter(({ op }) => op === "=").map(({ name, value }) => [name, value]));

  const rules = loaded.map((rule, i): StackRule => {
    const fixed: Labels = { ...external, ...fixedLabels(rule) };
    const inputs = scrapedSelectors(recording, parsed[i]!).map(({ selector }) => classifySelector(selector, config));
    const isMatched = match.every(({ name, op, value, test }) => {
      if (Object.hasOwn(fixed, name)) return test(fixed[name]!);
      const asksForOther = ({ selector }: ClassifiedSelector): boolean =>
        selector.matchers.some(
          (one) => one.name === name && (op === "=" ? !one.test(value) : one.op === "=" && !test(one.value)),
        );
      return inputs.length === 0 || !inputs.every(asksForOther);
    });
    const isPinned = plan.expect.some((one) => one.kind === "told" && one.alert === rule.name);
    const ours = inputs.filter((input) => putsInScope(input, "real"));
    const inside = ours.filter(({ selector }) => mayBeInside(selector, options));
    const queries = [parsed[i]!, ...rulesReadBy(recording, parsed[i]!)].map((one) => queryOf.get(one)!);
    const mayHave = (name: string, values: string[]): boolean =>
      !Object.hasOwn(fixed, name) ? Object.hasOwn(rule.labels, name) : values.includes(fixed[name]!);
    const loses = match.flatMap(({ name, test }) =>
      !Object.hasOwn(fixed, name) && !test("") && lacks(parsed[i]!, name) ? name : [],
    );
    return {
      ...rule,
      known: { ...dropLabels(given, loses), ...fixed },
      loses,
      urgencies: (["page", "ticket"] as const).filter((urgency) =>
        Object.entries(config[urgency].labels).every(([name, values]) => mayHave(name, values)),
      ),
      inScope: rule.type === "alerting" && isMatched && (isPinned || ours.length > 0),
      isHeartbeat: rule.type === "alerting" && inputs.length === 0,
      inside: namesOf(inside),
      undeclared: namesOf(inside.filter(({ kind, families }) => kind !== "modelled" || families.some(isGuessed))),
      readsOutside: ours.some(
        (input) => input.selector.name !== "up" && (!inside.includes(input) || input.kind === "foreign"),
      ),
      window: Math.max(0, ...queries.flatMap(rangesIn)),
    };
  });
  const read = new Set(parsed.filter((_, i) => rules[i]!.inScope).flatMap((rule) => rulesReadBy(recording, rule)));
  return rules.map((rule, i) => ({ ...rule, inScope: rule.inScope || read.has(parsed[i]!) }));
}

export function alertsIn(rules: StackRule[]): StackRule[] {
  return rules.filter(({ inScope, type }) => inScope && type === "alerting");
}

/** Those that can page or open a ticket. */
export function urgentIn(rules: StackRule[]): StackRule[] {
  return alertsIn(rules).filter(({ urgencies }) => urgencies.length > 0);
}

/** The rules that could meet an expectation. */
export function candidatesFor({ alert, urgency }: AlertExpectation, rules: StackRule[]): StackRule[] {
  return alertsIn(rules).filter(({ name, urgencies }) => (alert ?? name) === name && urgencies.includes(urgency));
}

/** As the API prints a query, a range is all that stands in brackets outside strings. */
function rangesIn(query: string): number[] {
  const bare = query.replace(/"(?:[^"\\]|\\.)*"/g, "");
  return [...bare.matchAll(/\[(\w+)/g)].map(([, range]) => parseDuration(range!) ?? 0);
}

function parseRule({ type, name, labels, query }: LoadedRule): GraphRule {
  const rule = { kind: type === "alerting" ? "alert" : "record", name, labels } as const;
  try {
    return { ...rule, expr: parse(query, 3) };
  } catch {
    return { ...rule, expr: parse(`{__name__="${UNREADABLE}"}`, 3) };
  }
}

/** Unless it is known to be measured from outside, as by a probe, a gateway or a client. */
function mayBeInside(selector: Selector, { config }: DrillOptions): boolean {
  const { name = "" } = selector;
  if (name === "up" || name.startsWith("probe_")) return false;
  const declared = shapesNamed(config, selector.matchers).map(({ family }) => family);
  const families = [...declared, ...REFERENCE.filter((family) => seriesNames(family).includes(name))];
  return (families[0]?.exporter ?? "server") === "server";
}
