// The changes to one PromQL expression that may mend it. Many are a mutation's, as each of those undoes another.

import { formatDuration, MINUTE } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import { correctTypo } from "../../base/suggest.js";
import { seriesNames } from "../../model/metrics/family.js";
import { selectedFamilies } from "../../model/metrics/scope.js";
import { descendants, isRange, type Selector } from "../../prometheus/promql/ast.js";
import type { Span } from "../../prometheus/promql/error.js";
import { formatLabelName } from "../../prometheus/promql/labels.js";
import { formatMatcher, type Matcher, matcher } from "../../prometheus/promql/matchers.js";
import { childNodes, syntaxTree } from "../../prometheus/promql/syntax/tree.js";
import { constantValue, findThresholds } from "../../prometheus/promql/thresholds.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import { nodesBelow, rewriteExpression } from "../mutate/expressions.js";
import type { Monitoring } from "../run/monitoring.js";
import { callsOnly, failuresOf } from "./signals.js";

export interface Repair {
  /** The whole new expression. */
  text: string;
  /** It changes what the rule is about, and not only how much or for how long. */
  isRecast: boolean;
  /** It undoes a slip, such as a reversed test, and would make nonsense of a rule that had none. */
  assumesSlip: boolean;
}

const selectorsOf = ({ expr }: Rule): Selector[] => descendants(expr).filter((part) => part.kind === "selector");

const spliced = (text: string, edits: (Span & { by: string })[]): string =>
  edits
    .toSorted((a, b) => b.from - a.from)
    .reduce((all, { from, to, by }) => all.slice(0, from) + by + all.slice(to), text);

/** The least drastic come first. */
export function expressionRepairs(rule: Rule, monitoring: Monitoring): Repair[] {
  const mutations = rewriteExpression(rule.text, rule.expr, monitoring.ruleSet.major);
  const isMild = ({ kind }: { kind: string }): boolean => kind === "threshold" || kind === "window";
  const mild = [
    ...typos(rule, monitoring),
    ...mutations.filter(isMild).map(({ text }) => text),
    ...thresholds(rule),
    ...windows(rule),
    ...outages(rule),
    ...narrowed(rule, monitoring),
  ];
  const widened = otherFailures(rule, monitoring);
  const slips = [
    ...mutations.filter((one) => !isMild(one)).map(({ text }) => text),
    ...addedLabels(rule, monitoring),
    ...addedMatchers(rule, monitoring),
  ];
  return [...new Set([...mild, ...widened, ...slips])]
    .filter((text) => text !== rule.text)
    .map((text) => ({
      text,
      isRecast: !mild.includes(text),
      assumesSlip: !mild.includes(text) && !widened.includes(text),
    }));
}

function typos(rule: Rule, { scope, config, ruleSet }: Monitoring): string[] {
  const records = ruleSet.rules.filter(({ kind }) => kind === "record").map(({ name }) => name);
  const names = [...config.metrics.families.flatMap(seriesNames), ...records];
  const edits = selectorsOf(rule).flatMap((selector) => {
    const { typo } = scope.inputs[rule.index]!.find((input) => input.selector === selector) ?? {};
    const labels = selectedFamilies(
      config,
      selector.matchers.filter(({ name }) => name === "__name__"),
    ).flatMap((family) => Object.keys(family.labels));
    return selector.matchers.flatMap((one) => {
      const isName = one.name === "__name__";
      const meant = typo?.matcher === one ? typo.meant : undefined;
      if (isName)
        return {
          from: one.from,
          to: one.to,
          by: meant?.value ?? correctTypo(one.value, names) ?? rule.text.slice(one.from, one.to),
        };
      const name =
        one.name in config.metrics.target ? undefined : correctTypo(one.name, [...labels, "le", "job", "instance"]);
      const isPattern = one.op === "=" && /\.[.*+]|\|/.test(one.value);
      return meant || name || isPattern
        ? {
            from: one.from,
            to: one.to,
            by: formatMatcher({ ...one, ...(name && { name }), ...(isPattern && { op: "=~" }), ...meant }),
          }
        : [];
    });
  });
  return [spliced(rule.text, edits)];
}

function thresholds({ text, expr }: Rule): string[] {
  return descendants(expr).flatMap((part) => {
    const found = findThresholds(part)[0];
    if (
      part.kind !== "binary" ||
      found?.from !== part.from ||
      found.to !== part.to ||
      (found.op.endsWith("=") && !/[<>]/.test(found.op))
    )
      return [];
    const constant = constantValue(part.right) === undefined ? part.left : part.right;
    // The last is for a share that was written as a percentage.
    return [1 / 5, 5, 1 / 10, 1 / 100].map((factor) =>
      spliced(text, [
        { from: constant.from, to: constant.to, by: String(Number((found.threshold * factor).toPrecision(3))) },
      ]),
    );
  });
}

/** Every window becomes the usual one. */
function windows({ text, expr }: Rule): string[] {
  const spans = descendants(expr)
    .filter(isRange)
    .flatMap((part) => {
      const from = part.kind === "range" ? text.indexOf("[", part.selector.matchers.at(-1)!.to) + 1 : 0;
      return from > 0 ? { from, to: text.indexOf("]", from) } : [];
    });
  return [5, 10].map((minutes) =>
    spliced(
      text,
      spans.map((span) => ({ ...span, by: formatDuration(minutes * MINUTE) })),
    ),
  );
}

/** `up == 0` misses a target that is gone, and tells of one replica as of all. */
function outages({ text, expr, kind }: Rule): string[] {
  const found = findThresholds(expr)[0];
  const [up] = found ? descendants(found.value).filter((part) => part.kind === "selector") : [];
  if (kind !== "alert" || up?.name !== "up" || /absent/.test(text)) return [];
  const [body, rest] = [text.trimEnd(), text.slice(text.trimEnd().length)];
  const typed = text.slice(up.from, up.to);
  const [gone, all] = [` or absent(${typed})`, ` unless on (job) ${typed} == 1`];
  return (found!.value === up ? [gone, all, all + gone] : [gone]).map((more) => body + more + rest);
}

function withMatcher({ from, to, matchers }: Selector, added: Matcher, text: string): Span & { by: string } {
  const last = matchers.filter(({ name }) => name !== "__name__").at(-1);
  if (last) return { from: last.to, to: last.to, by: `, ${formatMatcher(added)}` };
  const name = matchers[0]!.to;
  const braces = /^\s*\{\s*\}/.exec(text.slice(name, Math.max(to, from)))?.[0] ?? "";
  return { from: name, to: name + braces.length, by: `{${formatMatcher(added)}}` };
}

const lacks = ({ matchers }: Selector, label: string): boolean => !matchers.some(({ name }) => name === label);

/** Health checks and pings thin out a share of failures. */
function narrowed(rule: Rule, { config }: Monitoring): string[] {
  const edits = selectorsOf(rule).flatMap((selector) => {
    const [only] = selectedFamilies(config, selector.matchers).flatMap(callsOnly);
    return only && lacks(selector, only.name) ? withMatcher(selector, only, rule.text) : [];
  });
  return [spliced(rule.text, edits)];
}

/** A matcher may select too few failures, or none. */
function otherFailures(rule: Rule, { config }: Monitoring): string[] {
  return selectorsOf(rule).flatMap(({ matchers }) =>
    selectedFamilies(
      config,
      matchers.filter(({ name }) => name === "__name__"),
    )
      .flatMap(failuresOf)
      .flatMap(({ matcher: other }) =>
        matchers
          .filter(({ name }) => name === other.name)
          .map(({ from, to }) => spliced(rule.text, [{ from, to, by: formatMatcher(other) }])),
      ),
  );
}

/** A selector may lack what the team's other rules ask of the same metric, or any test of its outcome. */
function addedMatchers(rule: Rule, { ruleSet, config }: Monitoring): string[] {
  const all = ruleSet.rules.flatMap(selectorsOf);
  const byName = groupBy(all, ({ name }) => name);
  return selectorsOf(rule).flatMap((selector) => {
    const families = selectedFamilies(config, selector.matchers);
    const written = ruleSet.rules
      .filter(({ name }) => name === selector.name)
      .flatMap(({ labels }) => Object.entries(labels));
    const own = [
      ...byName.get(selector.name)!.flatMap(({ matchers }) => matchers),
      ...written.map(([name, value]) => matcher(name, "=", value)),
      ...families.flatMap((family) => [...callsOnly(family), ...failuresOf(family).map((one) => one.matcher)]),
    ];
    const isKnown = ({ name }: Matcher): boolean =>
      families.length === 0 || families.some(({ labels }) => name in labels);
    const alike = all.flatMap(({ matchers }) => matchers).filter(isKnown);
    const opposite = own
      .filter(({ op }) => op.endsWith("~"))
      .map((one): Matcher => ({ ...one, op: one.op === "=~" ? "!~" : "=~" }));
    return [...own, ...opposite, ...alike]
      .filter(({ name }) => name !== "__name__" && lacks(selector, name))
      .map((added) => spliced(rule.text, [withMatcher(selector, added, rule.text)]));
  });
}

/** An aggregation may have lost a label that a join, a route or a message needs. */
function addedLabels(rule: Rule, { ruleSet, config }: Monitoring): string[] {
  const listsOf = ({ text }: Rule) =>
    nodesBelow(syntaxTree(text, ruleSet.major)).filter(({ name }) => name === "GroupingLabels");
  const used = (one: Rule): string[] =>
    descendants(one.expr).flatMap((part) =>
      part.kind === "aggregation" ? part.grouping.names : part.kind === "binary" ? part.matching.names : [],
    );
  const isQuantile = /histogram_quantile/.test(rule.text);
  const labels = [
    ...new Set([
      ...(isQuantile ? ["le"] : []),
      ...[rule, ...ruleSet.rules].flatMap(used),
      ...Object.keys(config.metrics.target),
    ]),
  ];
  const bare = nodesBelow(syntaxTree(rule.text, ruleSet.major))
    .filter((node) => isQuantile && node.name === "AggregateExpr" && !node.getChild("AggregateModifier"))
    .map(({ firstChild }) => spliced(rule.text, [{ from: firstChild!.to, to: firstChild!.to, by: " by (le) " }]));
  const added = listsOf(rule).flatMap((list) => {
    const items = childNodes(list);
    const at = items.at(-1)?.to ?? list.from + 1;
    return labels
      .map(formatLabelName)
      .filter((label) => !items.some(({ from, to }) => rule.text.slice(from, to) === label))
      .map((label) => spliced(rule.text, [{ from: at, to: at, by: items.length > 0 ? `, ${label}` : label }]));
  });
  return [...bare, ...added];
}
