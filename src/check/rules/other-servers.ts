// Where the rules and routes let another server of the config bear on ours.

import { groupBy } from "../../base/memo.js";
import type { Problem } from "../../base/problem.js";
import { listed } from "../../base/words.js";
import { type Family, seriesNames } from "../../model/metrics/family.js";
import type { OtherServer } from "../../model/metrics/metrics.js";
import { shapesSelected } from "../../model/metrics/scope.js";
import { descendants, type Expr, type Grouping } from "../../prometheus/promql/ast.js";
import { labelKey } from "../../prometheus/promql/labels.js";
import type { Inhibition, RoutingConfig } from "../../prometheus/routing/config.js";
import { rulesReadBy } from "../../prometheus/rules/dependencies.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import type { Config } from "../../setup/config/config.js";
import { mayInhibit, mayMatchAlert } from "../stack/standing.js";
import { type RuleScope, scopeRules } from "./scope.js";

const namesOf = ({ ownLabels }: OtherServer): string[] => [...new Set(ownLabels.map(([name]) => name))];

/** The scope, with the other servers' alerts that may inhibit ours. They are evaluated, and not judged. */
export function withOthersInhibitors(
  scope: RuleScope,
  { others }: Config,
  { ruleSet, routing }: { ruleSet: RuleSet; routing: RoutingConfig | undefined },
): RuleScope {
  const sources = others.flatMap((other) =>
    scopeRules(ruleSet, other).alerts.filter((rule) => routing && mayInhibit(rule, routing)),
  );
  if (sources.length === 0) return scope;
  const alerts = [...new Set([...scope.alerts, ...sources])];
  const read = sources.flatMap((rule) => [rule, ...rulesReadBy(ruleSet, rule)]);
  return { ...scope, alerts, evaluated: [...new Set([...scope.evaluated, ...read])] };
}

/** Our alerts whose outcome may depend on this server's series, as they keep none of the labels `names`. */
export function rulesMixing(other: OtherServer, scope: RuleScope, ruleSet: RuleSet, names = namesOf(other)): Rule[] {
  const drops = ({ keep, names: named }: Grouping): boolean => names.every((name) => named.includes(name) !== keep);
  const mixes = (part: Expr): boolean =>
    (part.kind === "aggregation" && (drops(part.grouping) || /^(top|bottom|limit)/.test(part.op))) ||
    (part.kind === "binary" && drops(part.matching)) ||
    (part.kind === "call" && /^(absent|scalar)/.test(part.name));
  return scope.alerts
    .filter(({ index }) => !scope.outOfScope.has(index))
    .filter((rule) => [rule, ...rulesReadBy(ruleSet, rule)].some(({ expr }) => descendants(expr).some(mixes)))
    .filter(({ index }) =>
      scope.inputs[index]!.some(({ selector }) => shapesSelected(other, selector.matchers).length > 0),
    );
}

/** Our families that this server declares with the same target and constants, so that each series counts both. */
export function familiesInCommon({ metrics }: Config, other: OtherServer): Family[] {
  const constantsOf = ({ labels }: Family): [string, unknown][] =>
    Object.entries(labels).filter(([, rule]) => typeof rule === "string" && !rule.startsWith("$"));
  const isSame = (ours: Family, theirs: Family): boolean =>
    seriesNames(ours)[0] === seriesNames(theirs)[0] &&
    labelKey(ours.target!) === labelKey(theirs.target ?? {}) &&
    constantsOf(ours).every(([name, value]) => theirs.labels[name] === value);
  return metrics.families.filter((ours) => ours.target && other.metrics.families.some((one) => isSame(ours, one)));
}

/** Those by which an alert of this server can hold back one of ours, as `equal` doesn't tell the two apart. */
export function crossInhibitions(
  config: Config,
  other: OtherServer,
  ruleSet: RuleSet,
  { inhibitions }: RoutingConfig,
): Inhibition[] {
  const [ours, theirs] = [config, other].map((one) => {
    const { alerts, outOfScope } = scopeRules(ruleSet, one);
    return alerts.filter(({ index }) => !outOfScope.has(index));
  }) as [Rule[], Rule[]];
  const apart = [...namesOf(other), ...config.serverLabels];
  const isApart = (source: Rule, target: Rule, name: string): boolean =>
    apart.includes(name) ||
    (name === "alertname" ? source.name !== target.name : source.labels[name] !== target.labels[name]);
  return inhibitions.filter(({ source, target, equal }) =>
    theirs
      .filter((rule) => mayMatchAlert(source, rule, other.metrics.target))
      .some((from) =>
        ours.some(
          (to) => mayMatchAlert(target, to, config.metrics.target) && !equal.some((name) => isApart(from, to, name)),
        ),
      ),
  );
}

/** No scenario has two servers in trouble at once, so only a finding can tell of these. */
export function crossInhibitionProblems(config: Config, ruleSet: RuleSet, routing: RoutingConfig): Problem[] {
  const found = config.others.map((other) => ({ other, rules: crossInhibitions(config, other, ruleSet, routing) }));
  return routing.inhibitions.flatMap((inhibition) => {
    const others = found.filter(({ rules }) => rules.includes(inhibition)).map(({ other }) => other);
    if (others.length === 0) return [];
    return {
      ...inhibition.placeOf("equal"),
      message: `while ${listed(others.map(({ serverName }) => serverName))} ${others.length > 1 ? "are" : "is"} in trouble, this can hold back the alerts of ${config.serverName}`,
      next: `Add ${namesOf(others[0]!)[0]} to \`equal\`, and keep that label in both alerts.`,
    };
  });
}

/** They say why a fault goes unseen beside a healthy server. */
export function mixingProblems(config: Config, ruleSet: RuleSet): Problem[] {
  if (config.others.length === 0) return [];
  const scope = scopeRules(ruleSet, config);
  const found = config.others.flatMap((other) =>
    rulesMixing(other, scope, ruleSet, [...namesOf(other), ...config.serverLabels]).map((rule) => ({ rule, other })),
  );
  return [...groupBy(found, ({ rule }) => rule)].map(([{ name, node }, mixed]) => ({
    ...node.placeOf(["expr"]),
    message: `${name} reads the series of ${listed([config.serverName!, ...mixed.map(({ other }) => other.serverName)].sort())} as one, so a healthy server can hide another's fault`,
    next: `Keep the label ${namesOf(mixed[0]!.other)[0]} throughout, or select one server.`,
  }));
}
