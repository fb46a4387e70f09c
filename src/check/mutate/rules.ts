// The changes to a rule set.

import { formatDuration, MINUTE } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import { formatPlace, type Place } from "../../base/problem.js";
import { listed } from "../../base/words.js";
import { labelValue } from "../../prometheus/promql/labels.js";
import { parse } from "../../prometheus/promql/parse.js";
import type { PrometheusMajor } from "../../prometheus/promql/series.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import { compileTemplate } from "../../prometheus/template/render.js";
import { urgencyOf } from "../judge/alerts.js";
import type { Policy } from "../judge/record.js";
import type { Monitoring } from "../run/monitoring.js";
import { rewriteExpression } from "./expressions.js";
import { DURATION_FACTOR, type Kind, type Mutation } from "./mutation.js";

/** The `for` that is given to an alert that has none. */
const ADDED_FOR = 15 * MINUTE;

interface RuleEdit {
  kind: Kind;
  place: Place;
  change: string;
  patch(): Partial<Rule>;
}

/** Of the rules that are evaluated. Nothing that a scenario does could show a change to the others. */
export function ruleMutations({ config, ruleSet, routing, scope, only }: Monitoring): Mutation[] {
  const isTested = (rule: Rule): boolean => only.includes(rule) && !scope.outOfScope.has(rule.index);
  const edits = ruleSet.rules
    .filter(isTested)
    .flatMap((rule) =>
      [...expressionEdits(rule, ruleSet.major), ...timerEdits(rule), ...severityEdits(rule, config, ruleSet)].map(
        (edit) => ({ ...edit, rule }),
      ),
    );
  // An edit to an anchor, or to a group's labels, reaches each rule that uses it. In base64, all share one place.
  const shared = groupBy(edits, (edit) => {
    const isOpaque = formatPlace(edit.rule.node.placeOf()) === formatPlace(edit.place);
    return isOpaque ? edit : `${formatPlace(edit.place)} ${edit.change}`;
  });
  return [...shared.values()].map((same) => {
    const { kind, place, change } = same[0]!;
    const patched = (): RuleSet => withPatches(ruleSet, new Map(same.map(({ rule, patch }) => [rule, patch()])));
    const target = listed(same.map(({ rule }) => rule.name));
    return { kind, place, change, target, apply: () => ({ ruleSet: patched(), routing }) };
  });
}

function expressionEdits({ text: old, expr, node }: Rule, major: PrometheusMajor): RuleEdit[] {
  return rewriteExpression(old, expr, major).map(({ kind, change, at, text }) => ({
    kind,
    change,
    place: node.at("expr").placeIn(at.from, at.to),
    patch: () => ({ text, expr: parse(text, major) }),
  }));
}

function timerEdits(rule: Rule): RuleEdit[] {
  if (rule.kind !== "alert") return [];
  const edits = (key: string, field: "holdFor" | "keepFiringFor", values: number[]): RuleEdit[] =>
    values.map((value) => {
      const [old, now] = [rule[field], value].map((ms) => `${key}: ${formatDuration(ms)}`);
      return {
        kind: "for",
        place: rule.node.placeOf([rule.node.at(key).value ? key : "alert"]),
        change: value === 0 ? `drop ${old}` : rule[field] === 0 ? `add ${now}` : `${old} → ${now}`,
        patch: () => ({ [field]: value }),
      };
    });
  const { holdFor, keepFiringFor } = rule;
  return [
    ...edits("for", "holdFor", holdFor > 0 ? [holdFor * DURATION_FACTOR, 0] : [ADDED_FOR]),
    ...edits("keep_firing_for", "keepFiringFor", keepFiringFor > 0 ? [keepFiringFor * DURATION_FACTOR, 0] : []),
  ];
}

/** A page becomes a ticket. Any other alert becomes a page. */
function severityEdits(rule: Rule, policy: Policy, { rules, major }: RuleSet): RuleEdit[] {
  if (rule.kind !== "alert") return [];
  const wanted = policy[urgencyOf(rule.labels, policy) === "page" ? "ticket" : "page"].labels;
  const changed = Object.entries(wanted).filter(([name, values]) => !values.includes(labelValue(rule.labels, name)));
  const [name] = changed[0] ?? [];
  if (name === undefined || !Object.hasOwn(rule.labels, name)) return [];
  // `critical` goes with `warning`: the value that the team itself uses is the one that its routes know.
  const inUse = ([label, values]: [string, string[]]): [string, string] => [
    label,
    values.find((value) => rules.some(({ labels }) => labels[label] === value)) ?? values[0]!,
  ];
  const labels = { ...rule.labels, ...Object.fromEntries(changed.map(inUse)) };
  const owner = rule.node.at("labels", name).value === undefined ? rule.group.node : rule.node;
  const templates = (): Rule["templates"]["labels"] =>
    Object.entries(labels).map(([label, value]) => [label, compileTemplate(value, major)]);
  return [
    {
      kind: "severity",
      place: owner.placeOf(["labels", name]),
      change: changed
        .map(([label]) => `${label}: ${labelValue(rule.labels, label)} → ${label}: ${labels[label]}`)
        .join(", "),
      patch: () => ({ labels, templates: { ...rule.templates, labels: templates() } }),
    },
  ];
}

export function withPatches(ruleSet: RuleSet, patches: Map<Rule, Partial<Rule>>): RuleSet {
  const groups = ruleSet.groups.map((old) => {
    const group = { ...old };
    group.rules = old.rules.map((rule) => ({ ...rule, ...patches.get(rule), group }));
    return group;
  });
  return { ...ruleSet, groups, rules: groups.flatMap(({ rules }) => rules) };
}
