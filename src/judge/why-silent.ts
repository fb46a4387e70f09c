// Why one alerting rule did not fire, down to the part of the user's file that is to blame.

import { producersOf } from "../alerting/rules/dependencies.js";
import type { Evaluation } from "../alerting/rules/evaluate.js";
import type { Rule, RuleSet } from "../alerting/rules/rule-set.js";
import type { Episode } from "../alerting/timeline.js";
import type { Place } from "../input/problem.js";
import { describeFamily } from "../measure/family.js";
import type { Selector } from "../promql/ast.js";
import type { Span } from "../promql/error.js";
import { CAUSES } from "../promql/explain/explanation.js";
import { explain } from "../promql/explain.js";
import { labelValue } from "../promql/labels.js";
import type { Detail } from "./result.js";
import { roughly } from "./ruling.js";
import type { Input, Scope } from "./scope.js";

/** The rules, and what they were evaluated on. */
export interface Workings {
  ruleSet: RuleSet;
  scope: Scope;
  evaluation: Evaluation;
  /** How much later than this evaluation the trial is set, where it was moved to another time of the week. */
  shift?: number;
}

/** The stretch in which the rule should have fired, in Unix milliseconds. */
export interface Stretch {
  from: number;
  to: number;
}

export interface Blame {
  /** From the alerting rule down through the recording rules that it reads. */
  details: Detail[];
  /** The input that was empty, if the blame ends at one. */
  input?: Input;
  /** The lower, the nearer the rule came to firing, or the plainer its flaw. */
  distance: number;
}

export function placeInExpr(rule: Rule, { from, to }: Span = rule.expr): Place {
  return rule.node.at("expr").placeIn(from, to);
}

export function whySilent(rule: Rule, { from, to }: Stretch, workings: Workings): Blame {
  const misspelt = workings.scope.inputs[rule.index]!.find(({ slip }) => slip);
  if (misspelt) return { details: [slipOf(misspelt)], distance: -1 };
  const { shift = 0 } = workings;
  const stretch = { from: from - shift, to: to - shift };
  const pending = workings.evaluation.episodes.filter(
    (episode) =>
      episode.rule === rule.index && episode.pendingAt <= stretch.to && (episode.endedAt ?? Infinity) > stretch.from,
  );
  const restless = restlessLabel(rule, pending);
  if (restless) return { details: [restless], distance: -1 };
  const { step } = workings.evaluation.viewOf(rule).grid;
  const longest = Math.max(
    ...pending.map(({ pendingAt, endedAt = Infinity }) => Math.min(endedAt - step, stretch.to) - pendingAt),
  );
  const wasInterrupted = pending.some(({ endedAt = Infinity }) => pending.some(({ pendingAt }) => pendingAt > endedAt));
  if (pending.length > 0 && !wasInterrupted) {
    const message = `${rule.name} was pending for ${roughly(longest)} of the ${roughly(rule.holdFor)} that its \`for\` asks`;
    return { details: [{ ...rule.node.placeOf(["for"]), message, next: "Shorten `for`." }], distance: -1 };
  }
  return blameExpr(rule, stretch, workings, [rule]) ?? { details: [], distance: CAUSES.length };
}

/** Each new label value is a new alert, with its own `for`. */
function restlessLabel(rule: Rule, pending: Episode[]): Detail | undefined {
  const [name] =
    rule.templates.labels.find(
      ([label, { varies }]) => varies && new Set(pending.map(({ labels }) => labelValue(labels, label))).size > 1,
    ) ?? [];
  if (name === undefined) return undefined;
  return {
    ...rule.node.placeOf(["labels", name]),
    message: `${rule.name} began pending ${pending.length} times: its label "${name}" holds $value, so each new value is a new alert`,
    next: "Move it to the annotations.",
  };
}

/** `path` leads from the alert to this rule. Undefined if the expression did return something. */
function blameExpr(rule: Rule, stretch: Stretch, workings: Workings, path: Rule[]): Blame | undefined {
  const { store, grid, options } = workings.evaluation.viewOf(rule);
  const first = Math.max(0, Math.ceil((stretch.from - grid.start) / grid.step));
  const last = Math.min(grid.count - 1, Math.floor((stretch.to - grid.start) / grid.step));
  if (last < first) {
    const message = `${rule.name} was not evaluated in time: its group's interval is ${roughly(grid.step)}`;
    return { details: [{ ...rule.group.node.placeOf(["interval"]), message }], distance: -1 };
  }
  const during = { start: grid.start + first * grid.step, step: grid.step, count: last - first + 1 };
  const found = explain(rule.expr, store, during, { ...options, holdFor: rule.holdFor });
  if (!found) return undefined;
  const input = workings.scope.inputs[rule.index]!.find(({ selector }) => selector === found.selector);
  const place = placeInExpr(rule, found);
  const distance = CAUSES.indexOf(found.cause) + (found.shortfall ?? 0);
  const [family] = found.cause === "no_such_metric" ? (input?.families ?? []) : [];
  if (family) {
    const message = `${rule.name}: ${family.name} has no series here; it ${describeFamily(family)}`;
    return { details: [{ ...place, message }], input, distance };
  }
  const deeper = found.selector && blameProducers(found.selector, stretch, workings, path);
  if (!deeper)
    return { details: [{ ...place, message: `${rule.name}: ${found.message}`, next: found.hint }], input, distance };
  const message = `${rule.name} reads ${found.selector?.name ?? "a recorded series"}, which its rule left empty`;
  return { ...deeper, details: [{ ...place, message }, ...deeper.details] };
}

function blameProducers(selector: Selector, stretch: Stretch, workings: Workings, path: Rule[]): Blame | undefined {
  const blames = producersOf(workings.ruleSet, selector)
    .filter((producer) => !path.includes(producer))
    .map((producer) => blameExpr(producer, stretch, workings, [...path, producer]));
  return blames.includes(undefined) ? undefined : blames[0];
}

function slipOf({ rule, slip }: Input): Detail {
  const { matcher, meant } = slip!;
  const typed = rule.text.slice(matcher.from, matcher.to);
  const what = matcher.name === "__name__" ? `there is no metric ${matcher.value}` : `no target has ${typed}`;
  return { ...placeInExpr(rule, matcher), message: `${rule.name}: ${what}`, next: `Did you mean ${meant}?` };
}
