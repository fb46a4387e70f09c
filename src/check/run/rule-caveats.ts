// The rules whose silence, or whose firing, proves nothing, because of series that no scenario makes.

import { memo } from "../../base/memo.js";
import type { Expr } from "../../prometheus/promql/ast.js";
import { evaluate } from "../../prometheus/promql/evaluate.js";
import type { RuleSetResult } from "../../prometheus/rules/evaluate.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import { URGENCIES } from "../judge/alerts.js";
import type { Caveat, CaveatReason, RuleSelector } from "../judge/caveat.js";
import type { Policy, RunRecord } from "../judge/record.js";
import type { RuleInput } from "../rules/input.js";
import { inputThatCouldFire, inputThatCouldSuppress, isUnknown } from "../rules/missing-inputs.js";
import { expectedSpan, mayHave, rulesFor } from "./candidates.js";
import type { Monitoring } from "./monitoring.js";

type Played = Pick<RunRecord, "start" | "plan" | "seen" | "metricsDiffer">;

export function ruleCaveats(played: Played, evaluation: RuleSetResult, monitoring: Monitoring): Caveat[] {
  const { config, scope } = monitoring;
  const { start, plan } = played;
  const native = [...scope.needNative.keys()];
  const isNative = ({ name, index }: Rule): CaveatReason => ({ kind: "native_histogram", alert: name, rule: index });
  const onSilence = plan.expect.flatMap((told, expectation): Caveat[] => {
    if (told.kind !== "told") return [];
    const hasResult = resultsIn(expectedSpan(told, played), evaluation);
    const reasons = [
      ...rulesFor(told, native, config).map(isNative),
      ...rulesFor(told, lackingInputs(monitoring), config).flatMap(
        (rule) => whyMightHaveFired(rule, played, hasResult, monitoring) ?? [],
      ),
    ];
    return reasons.slice(0, 1).map((reason) => ({ about: "silence", expectation, reason }));
  });
  const onQuiet = native.flatMap((rule) => quietCaveats(rule, isNative(rule), config));
  const wantsQuiet = plan.expect.some(
    (one) => one.kind === "quiet" || (one.kind === "told" && one.urgency === "ticket"),
  );
  const hasResult = resultsIn({ from: start, to: start + plan.duration }, evaluation);
  for (const rule of wantsQuiet ? lackingInputs(monitoring) : []) {
    const inputs = scope.inputs[rule.index]!;
    if (!inputs.some(({ kind }) => kind === "modelled")) continue;
    const unmade = inputs.filter((input) => isUnknown(input) && input.kind !== "undeclared");
    const input = inputThatCouldFire(rule, unmade, monitoring.ruleSet, hasResult, true);
    if (input) onQuiet.push(...quietCaveats(rule, inputReason("missing_input", rule, input), config));
  }
  return [...onQuiet, ...onSilence, ...needingAbsence(monitoring)];
}

/** One for each urgency that the rule may have. */
export function quietCaveats(rule: Rule, reason: CaveatReason, policy: Policy): Caveat[] {
  return URGENCIES.filter((urgency) => mayHave(rule, urgency, policy)).map((urgency) => ({
    about: "quiet",
    urgency,
    reason,
  }));
}

function ruleSelector({ name }: Rule, { rule, selector: { from, to } }: RuleInput): RuleSelector {
  return { alert: name, selector: rule.text.slice(from, to), place: rule.node.at("expr").placeIn(from, to) };
}

function inputReason(kind: "missing_input" | "needs_absence", alert: Rule, input: RuleInput): CaveatReason {
  return { kind, ...ruleSelector(alert, input), isOfTarget: input.kind !== "foreign" };
}

const needingAbsence = memo(
  ({ ruleSet, scope }: Monitoring): Caveat[] =>
    scope.alerts.flatMap((rule) => {
      const input = inputThatCouldSuppress(rule, scope.inputs[rule.index]!, ruleSet);
      return input ? { about: "alert", rules: [rule.index], reason: inputReason("needs_absence", rule, input) } : [];
    }),
  new WeakMap(),
);

const FOLLOWS_REPLICAS =
  /^(kube_(deployment|pod|statefulset|replicaset|daemonset|endpoint)|probe_(success|http|failed))/;

const mayFollowReplicas = ({ kind, selector }: RuleInput): boolean =>
  kind === "platform" || (kind === "foreign" && FOLLOWS_REPLICAS.test(selector.name ?? ""));

/** A rule with a typo in it is plainly wrong, whatever else it lacks. */
const lackingInputs = memo(
  ({ ruleSet, scope }: Monitoring) =>
    ruleSet.rules.filter(({ index }) => {
      const inputs = scope.inputs[index]!;
      if (inputs.some(mayFollowReplicas)) return true;
      if (scope.outOfScope.has(index)) return inputs.some(({ kind }) => kind === "unmodelled");
      return inputs.some(isUnknown) && !inputs.some(({ kind }) => kind === "misspelt");
    }),
  new WeakMap(),
);

function whyMightHaveFired(
  rule: Rule,
  { plan, seen, metricsDiffer }: Played,
  hasResult: (expr: Expr, rule: Rule) => boolean,
  { ruleSet, scope, config }: Monitoring,
): CaveatReason | undefined {
  const layers = plan.disturbances.map(({ layer }) => layer);
  const reachesServer = layers.length === 0 || layers.some((layer) => layer !== "client" && layer !== "edge");
  const inputs = scope.inputs[rule.index]!;
  const unknown = inputs.filter(
    (input) => isUnknown(input) && !input.exclusion && (reachesServer || input.kind !== "undeclared"),
  );
  const input = scope.outOfScope.has(rule.index)
    ? inputs.find(({ kind }) => kind === "unmodelled")
    : inputThatCouldFire(rule, unknown, ruleSet, hasResult);
  // Where nothing of ours moved, neither would another target's series. One of ours that we can't make may have.
  if (input && (metricsDiffer !== false || input.kind !== "foreign")) return inputReason("missing_input", rule, input);

  const isOutage = seen.statuses.live === false || seen.statuses.ready === false;
  for (const one of inputs.filter(mayFollowReplicas)) {
    const isProbe = one.selector.name?.startsWith("probe_");
    const isRefused = isProbe && layers.some((layer) => layer === "edge" || layer === "http");
    if (one.kind === "foreign" && !config.metrics.platform && (isOutage || isRefused))
      return { kind: "platform_unknown", ...ruleSelector(rule, one) };
    if (one.kind === "platform" && isRefused) return { kind: "probe_unknown", ...ruleSelector(rule, one) };
  }
  return undefined;
}

/** Whether a part of a rule gave any series in this time. */
function resultsIn(
  { from, to }: { from: number; to: number },
  evaluation: RuleSetResult,
): (expr: Expr, rule: Rule) => boolean {
  return (expr, rule) => {
    const { store, grid, options } = evaluation.viewOf(rule);
    const first = Math.max(0, Math.ceil((from - grid.start) / grid.step));
    const count = Math.min(grid.count, Math.floor((to - grid.start) / grid.step) + 1) - first;
    const during = { start: grid.start + first * grid.step, step: grid.step, count };
    return count > 0 && evaluate(expr, store, during, options).columns.some(({ present }) => present.includes(1));
  };
}
