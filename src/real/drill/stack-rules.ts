// Which of a running stack's rules a drill is about, and what they can see of a fault in a proxy.
import { isInfrastructure } from "../../check/findings/infrastructure.js";
import { seriesNames } from "../../model/metrics/family.js";
import { REFERENCE } from "../../model/metrics/reference.js";
import { shapesNamed } from "../../model/metrics/scope.js";
import type { LoadedRule } from "../../prometheus/api/prometheus.js";
import type { Expr, Selector } from "../../prometheus/promql/ast.js";
import { dropLabels } from "../../prometheus/promql/labels.js";
import { parse } from "../../prometheus/promql/parse.js";
import { selectorsOf } from "../../prometheus/promql/reads.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { fixedLabels } from "../../prometheus/rules/dependencies.js";
import type { Plan, Told, Urgency } from "../../setup/scenario/plan.js";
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
}

/** Where a rule can't be parsed, or names no metric. */
const UNREADABLE = "an unknown metric";

export function stackRulesOf(loaded: LoadedRule[], external: Labels, options: DrillOptions, plan: Plan): StackRule[] {
  const { match, config } = options;
  const parsed = new Map(loaded.map((rule) => [rule, parsedOrNot(rule.query)]));
  const selectors = new Map(
    [...parsed].map(([rule, expr]) => [rule, expr && selectorsOf(expr).map(({ selector }) => selector)]),
  );
  const recorded = loaded.filter(({ type }) => type === "recording");
  const producersOf = (selector: Selector): LoadedRule[] => recorded.filter(({ name }) => name === nameOf(selector));
  const withSources = (rule: LoadedRule): LoadedRule[] => {
    const all = new Set([rule]);
    for (const one of all) for (const source of selectors.get(one)?.flatMap(producersOf) ?? []) all.add(source);
    return [...all];
  };
  const lacks = (rule: LoadedRule, label: string, readers: LoadedRule[] = []): boolean => {
    const expr = parsed.get(rule);
    if (!expr || Object.hasOwn(rule.labels, label) || readers.includes(rule)) return false;
    return losesLabel(expr, label, (selector) => {
      const producers = producersOf(selector);
      return producers.length > 0 && producers.every((one) => lacks(one, label, [...readers, rule]));
    });
  };
  const given = Object.fromEntries(match.filter(({ op }) => op === "=").map(({ name, value }) => [name, value]));

  const rules = loaded.map((rule): StackRule => {
    const fixed: Labels = { ...external, ...fixedLabels(rule) };
    const sources = withSources(rule);
    const raw = sources.flatMap((one) => selectors.get(one) ?? []).filter((one) => producersOf(one).length === 0);
    const isUnreadable = sources.some((one) => !selectors.get(one));
    const isMatched = match.every(({ name, op, value, test }) => {
      if (Object.hasOwn(fixed, name)) return test(fixed[name]!);
      const asksForOther = ({ matchers }: Selector): boolean =>
        matchers.some(
          (one) => one.name === name && (op === "=" ? !one.test(value) : one.op === "=" && !test(one.value)),
        );
      return raw.length === 0 || !raw.every(asksForOther);
    });
    const isPinned = plan.expect.some((one) => one.kind === "told" && one.alert === rule.name);
    const isAboutUs = isPinned || isUnreadable || raw.some((one) => !isInfrastructure(nameOf(one)));
    const mayHave = (name: string, values: string[]): boolean =>
      !Object.hasOwn(fixed, name) ? Object.hasOwn(rule.labels, name) : values.includes(fixed[name]!);
    const inside = raw.filter((one) => mayBeInside(one, options)).map(nameOf);
    const loses = match.flatMap(({ name, test }) =>
      !Object.hasOwn(fixed, name) && !test("") && lacks(rule, name) ? name : [],
    );
    return {
      ...rule,
      known: { ...dropLabels(given, loses), ...fixed },
      loses,
      urgencies: (["page", "ticket"] as const).filter((urgency) =>
        Object.entries(config[urgency].labels).every(([name, values]) => mayHave(name, values)),
      ),
      inScope: rule.type === "alerting" && isMatched && isAboutUs,
      isHeartbeat: rule.type === "alerting" && raw.length === 0 && !isUnreadable,
      inside: [...new Set(isUnreadable ? [UNREADABLE] : inside)],
    };
  });
  const read = new Set(loaded.filter((_, i) => rules[i]!.inScope).flatMap(withSources));
  return rules.map((rule, i) => ({ ...rule, inScope: read.has(loaded[i]!) }));
}

export function alertsIn(rules: StackRule[]): StackRule[] {
  return rules.filter(({ inScope, type }) => inScope && type === "alerting");
}

/** Those that can page or open a ticket. */
export function urgentIn(rules: StackRule[]): StackRule[] {
  return alertsIn(rules).filter(({ urgencies }) => urgencies.length > 0);
}

/** The rules that could meet an expectation. */
export function candidatesFor({ alert, urgency }: Told, rules: StackRule[]): StackRule[] {
  return alertsIn(rules).filter(({ name, urgencies }) => (alert ?? name) === name && urgencies.includes(urgency));
}

function parsedOrNot(query: string): Expr | undefined {
  try {
    return parse(query, 3);
  } catch {
    return undefined;
  }
}

function nameOf({ matchers }: Selector): string {
  return matchers.find(({ name, op }) => name === "__name__" && op === "=")?.value ?? UNREADABLE;
}

/** Unless it is known to be measured from outside, as by a probe, a gateway or a client. */
function mayBeInside(selector: Selector, { config }: DrillOptions): boolean {
  const name = nameOf(selector);
  if (name === "up" || name.startsWith("probe_") || isInfrastructure(name)) return false;
  const declared = shapesNamed(config, selector.matchers).map(({ family }) => family);
  const families = [...declared, ...REFERENCE.filter((family) => seriesNames(family).includes(name))];
  return (families[0]?.exporter ?? "server") === "server";
}
