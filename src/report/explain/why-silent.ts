// Why one alerting rule did not fire, down to the part of the user's file that is to blame.

import type { Place } from "../../base/problem.js";
import { roughly } from "../../base/words.js";
import type { RuleInput } from "../../check/rules/input.js";
import type { RuleScope } from "../../check/rules/scope.js";
import { describeFamily } from "../../model/metrics/family.js";
import { canBeMade } from "../../model/metrics/scope.js";
import type { Span } from "../../prometheus/promql/error.js";
import { because, CAUSES } from "../../prometheus/promql/explain/explanation.js";
import { type Explanation, explainExpr } from "../../prometheus/promql/explain.js";
import { labelValue } from "../../prometheus/promql/labels.js";
import { formatMatcher } from "../../prometheus/promql/matchers.js";
import { blameChain } from "../../prometheus/rules/blame.js";
import type { RuleSetResult } from "../../prometheus/rules/evaluate.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import type { AlertInterval } from "../../prometheus/timeline.js";
import { CONFIRM_BUCKETS } from "../findings.js";
import type { Detail } from "../result.js";

/** The rules, and what they were evaluated on. */
export interface Workings {
  ruleSet: RuleSet;
  scope: RuleScope;
  evaluation: RuleSetResult;
  /** How much later than this evaluation the run is set, where it was moved to another time of the week. */
  shift?: number;
}

/** The stretch in which the rule should have fired, in Unix milliseconds. */
export interface Stretch {
  from: number;
  to: number;
  when(time: number): string;
}

interface Blame {
  /** From the alerting rule down through the recording rules that it reads. */
  details: Detail[];
  /** The input that was empty, if the blame ends at one. */
  input?: RuleInput;
  /** The lower, the nearer the rule came to firing, or the plainer its problem. */
  distance: number;
}

export function placeInExpr(rule: Rule, { from, to }: Span = rule.expr): Place {
  return rule.node.at("expr").placeIn(from, to);
}

export function whySilent(rule: Rule, { from, to, when }: Stretch, workings: Workings): Blame {
  const misspelt = workings.scope.inputs[rule.index]!.find(({ typo }) => typo);
  if (misspelt) return { details: [describeTypo(misspelt)], distance: -1 };
  const { shift = 0 } = workings;
  const stretch = { from: from - shift, to: to - shift, when: (time: number): string => when(time + shift) };
  const pending = workings.evaluation.alerts.filter(
    (alert) =>
      alert.rule === rule.index &&
      alert.pendingAt <= stretch.to &&
      (alert.endedAt ?? Infinity) > stretch.from &&
      // One that fired is about another server, and `for` didn't hold it back.
      (alert.firedAt ?? Infinity) > stretch.to,
  );
  const restless = restlessLabel(rule, pending);
  if (restless) return { details: [restless], distance: -1 };
  const { step } = workings.evaluation.viewOf(rule).grid;
  const longest = Math.max(
    ...pending.map(({ pendingAt, endedAt = Infinity }) => Math.min(endedAt - step, stretch.to) - pendingAt),
  );
  const wasInterrupted = pending.some(({ endedAt = Infinity }) => pending.some(({ pendingAt }) => pendingAt > endedAt));
  if (pending.length > 0 && !wasInterrupted) {
    const ended = Math.max(...pending.map(({ endedAt = Infinity }) => endedAt));
    const wasCut = ended < stretch.to;
    const held = `${rule.name} was pending for ${roughly(longest)} of the ${roughly(rule.holdFor)} that its \`for\` asks`;
    const message = wasCut ? `${held}, and its expression stopped being true ${stretch.when(ended)}` : held;
    const next = `Shorten \`for\`${wasCut ? ", or make the expression hold for as long as the fault does" : ""}.`;
    return { details: [{ ...rule.node.placeOf(["for"]), message, next }], distance: -1 };
  }
  return blameExpr(rule, stretch, workings);
}

/** Each new label value is a new alert, with its own `for`. */
function restlessLabel(rule: Rule, pending: AlertInterval[]): Detail | undefined {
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

function blameExpr(alert: Rule, stretch: Stretch, workings: Workings): Blame {
  const chain = blameChain(workings.ruleSet, alert, (rule) => explainDuring(rule, stretch, workings));
  const details = chain.map(({ rule, found }) => ({
    ...placeInExpr(rule, found),
    message: `${rule.name}: ${found.message}`,
    next: found.hint,
  }));
  if (chain.length === 0) return { details, distance: CAUSES.length };
  const { rule, found } = chain.at(-1)!;
  const input = workings.scope.inputs[rule.index]!.find(({ selector }) => selector === found.selector);
  const [assumed] =
    found.cause === "top_bucket"
      ? workings.scope.inputs[rule.index]!.flatMap(({ families }) => families).filter((one) => one.hasAssumedBuckets)
      : [];
  if (assumed) {
    const message = `${details.at(-1)!.message}, if ${assumed.name} has the default buckets`;
    Object.assign(details.at(-1)!, { message, next: CONFIRM_BUCKETS });
  }
  const [family] = found.cause === "no_such_metric" ? (input?.families ?? []) : [];
  if (input?.exclusion) return { details: [...details.slice(0, -1), describeExclusion(input)], input, distance: -1 };
  if (family) {
    const message = `${rule.name}: ${family.name} has no series here; it ${describeFamily(family)}`;
    Object.assign(details.at(-1)!, { message, next: undefined });
  }
  if (found.cause === "no_such_label" && input && canBeMade(workings.scope.scraping, input.selector.matchers)) {
    const message = `${rule.name}: this fault gives no series with ${rule.text.slice(found.from, found.to)}`;
    Object.assign(details.at(-1)!, { message, next: undefined });
    return { details, input, distance: CAUSES.length };
  }
  return { details, input, distance: CAUSES.indexOf(found.cause) + (found.shortfall ?? 0) };
}

function explainDuring(rule: Rule, { from, to, when }: Stretch, { evaluation }: Workings): Explanation | undefined {
  const { store, grid, options } = evaluation.viewOf(rule);
  const first = Math.max(0, Math.ceil((from - grid.start) / grid.step));
  const last = Math.min(grid.count - 1, Math.floor((to - grid.start) / grid.step));
  if (last < first) {
    const message = `it was not evaluated in time: its group's interval is ${roughly(grid.step)}`;
    return because("not_evaluated", rule.expr, message, "Shorten the interval.");
  }
  const during = { start: grid.start + first * grid.step, step: grid.step, count: last - first + 1 };
  return explainExpr(rule.expr, store, during, { ...options, holdFor: rule.holdFor, when });
}

export function describeExclusion({ rule, selector, exclusion }: RuleInput): Detail {
  const { matcher, ours } = exclusion!;
  return {
    ...placeInExpr(rule, matcher),
    message: `${rule.name}: ${formatMatcher(matcher)} leaves out the server's ${selector.name}, whose ${matcher.name} is "${ours}"`,
    next: "Correct the rule, or `target` in firedrill.yaml.",
  };
}

function describeTypo({ rule, typo }: RuleInput): Detail {
  const { matcher, meant } = typo!;
  const typed = rule.text.slice(matcher.from, matcher.to);
  const what = matcher.name === "__name__" ? `there is no metric ${matcher.value}` : `no target has ${typed}`;
  const mended = meant.name === "__name__" ? meant.value : formatMatcher({ ...matcher, ...meant });
  return { ...placeInExpr(rule, matcher), message: `${rule.name}: ${what}`, next: `Did you mean ${mended}?` };
}
