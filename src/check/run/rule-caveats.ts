// The rules whose silence proves nothing, because they read series that no scenario makes.

import type { Expr } from "../../prometheus/promql/ast.js";
import { children } from "../../prometheus/promql/ast.js";
import { evaluate } from "../../prometheus/promql/evaluate.js";
import { memo } from "../../prometheus/promql/memo.js";
import { findProducers, fixedLabels } from "../../prometheus/rules/dependencies.js";
import type { RuleSetResult } from "../../prometheus/rules/evaluate.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import type { AlertExpectation, Urgency } from "../../setup/scenario/plan.js";
import { URGENCIES } from "../judge/alerts.js";
import type { Caveat, CaveatReason } from "../judge/caveat.js";
import type { Policy, RunRecord } from "../judge/record.js";
import type { RuleInput } from "../rules/scope.js";
import type { Monitoring } from "./monitoring.js";

/** The alerting rules that could meet this expectation, in scope or not. */
export function rulesFor(told: AlertExpectation, rules: readonly Rule[], policy: Policy): Rule[] {
  return rules.filter(
    (rule) => rule.kind === "alert" && (told.alert ?? rule.name) === rule.name && mayHave(rule, told.urgency, policy),
  );
}

function mayHave(rule: Rule, urgency: Urgency, policy: Policy): boolean {
  const fixed = fixedLabels(rule);
  return Object.entries(policy[urgency].labels).every(([name, values]) =>
    Object.hasOwn(fixed, name) ? values.includes(fixed[name]!) : Object.hasOwn(rule.labels, name),
  );
}

/** When an alert should have been firing, in Unix milliseconds. */
export function expectedSpan(
  told: AlertExpectation,
  { start, plan }: Pick<RunRecord, "start" | "plan">,
): { from: number; to: number } {
  const to = Math.min(plan.duration, Math.max(plan.onset + told.within, plan.lifted ?? Infinity));
  return { from: start + plan.onset, to: start + to };
}

export function ruleCaveats(
  record: Pick<RunRecord, "start" | "plan" | "metricsDiffer">,
  evaluation: RuleSetResult,
  monitoring: Monitoring,
): Caveat[] {
  const { config, scope } = monitoring;
  const native = [...scope.needNative.keys()];
  const isNative = ({ name, index }: Rule): CaveatReason => ({ kind: "native_histogram", alert: name, rule: index });
  const onQuiet = native.flatMap((rule) =>
    URGENCIES.filter((urgency) => mayHave(rule, urgency, config)).map(
      (urgency): Caveat => ({ about: "quiet", urgency, reason: isNative(rule) }),
    ),
  );
  const onSilence = record.plan.expect.flatMap((told, expectation): Caveat[] => {
    if (told.kind !== "told") return [];
    const missing = rulesFor(told, lackingInputs(monitoring), config).flatMap((rule): CaveatReason[] => {
      const input = scope.outOfScope.has(rule.index)
        ? scope.inputs[rule.index]!.find(({ kind }) => kind === "unmodelled")
        : decisiveInput(rule, expectedSpan(told, record), evaluation, monitoring);
      // Where nothing of ours moved, neither would another target's series. One of ours that we can't make may have.
      if (!input || (record.metricsDiffer === false && input.kind !== "unmodelled")) return [];
      const { from, to } = input.selector;
      const [selector, place] = [input.rule.text.slice(from, to), input.rule.node.at("expr").placeIn(from, to)];
      return [{ kind: "missing_input", alert: rule.name, selector, place, isOfTarget: input.kind === "unmodelled" }];
    });
    const reasons = [...rulesFor(told, native, config).map(isNative), ...missing];
    return reasons.slice(0, 1).map((reason) => ({ about: "silence", expectation, reason }));
  });
  return [...onQuiet, ...onSilence];
}

const isMissing = ({ kind }: RuleInput): boolean => kind === "foreign" || kind === "unmodelled";

/** A rule with a typo in it is plainly wrong, whatever else it lacks. */
const lackingInputs = memo(
  ({ ruleSet, scope }: Monitoring) =>
    ruleSet.rules.filter(({ index }) => {
      const inputs = scope.inputs[index]!;
      if (scope.outOfScope.has(index)) return inputs.some(({ kind }) => kind === "unmodelled");
      return inputs.some(isMissing) && !inputs.some(({ kind }) => kind === "misspelt");
    }),
  new WeakMap(),
);

/** A missing input with whose series the rule could have given more than it did. */
function decisiveInput(
  alert: Rule,
  { from, to }: { from: number; to: number },
  evaluation: RuleSetResult,
  { ruleSet, scope }: Monitoring,
): RuleInput | undefined {
  const hasResult = (expr: Expr, rule: Rule): boolean => {
    const { store, grid, options } = evaluation.viewOf(rule);
    const first = Math.max(0, Math.ceil((from - grid.start) / grid.step));
    const count = Math.min(grid.count, Math.floor((to - grid.start) / grid.step) + 1) - first;
    const during = { start: grid.start + first * grid.step, step: grid.step, count };
    return count > 0 && evaluate(expr, store, during, options).columns.some(({ present }) => present.includes(1));
  };
  /** `path` leads from the alert to the rule that holds `expr`. */
  const search = (expr: Expr, path: Rule[]): RuleInput | undefined => {
    if (expr.kind === "selector") {
      const producers = findProducers(ruleSet, expr).filter((rule) => !path.includes(rule));
      const own = scope.inputs[alert.index]!.find((input) => input.selector === expr && isMissing(input));
      return own ?? producers.map((rule) => search(rule.expr, [...path, rule])).find(Boolean);
    }
    // More series can only take results away from these.
    if (expr.kind === "call" && expr.name.startsWith("absent")) return undefined;
    if (expr.kind === "binary" && expr.op === "unless") return search(expr.left, path);
    const sides = children(expr);
    const found = sides.map((side) => search(side, path));
    const input = found.find(Boolean);
    if (!input || expr.kind !== "binary" || expr.op === "or") return input;
    return sides.every((side, i) => found[i] || hasResult(side, path.at(-1)!)) ? input : undefined;
  };
  return search(alert.expr, [alert]);
}
