// Whether the Prometheus Operator has the rules evaluated, and their alerts sent on.

import { groupBy } from "../../base/memo.js";
import { ofKind, ownerOf, RULERS, SCRAPERS, specOf, whyUnselected } from "../../prometheus/config/operator.js";
import { alertmanagersOf } from "../../prometheus/config/ruler.js";
import { items } from "../../prometheus/files/fields.js";
import type { Unwrapped } from "../../prometheus/files/kubernetes.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import { NO_ALERTMANAGER } from "./alerting.js";
import { ownerProblems, titleOf } from "./operator-owner.js";
import { alertsNeeding, IF_ELSEWHERE, type StackContext, stackProblem } from "./problem.js";

export function ruleSelectionProblems(context: StackContext): StackProblem[] {
  const { ruleSet, objects, file } = context;
  const rulers = file ? [] : ofKind(objects, RULERS);
  const resources = groupBy(
    ruleSet.groups.filter(({ origin }) => origin.kind === "PrometheusRule"),
    ({ origin }) => origin,
  );
  const selected = [...resources].flatMap(([resource, groups]) => {
    const ruler = ownerOf(resource, rulers, objects);
    if (!ruler) return [];
    const rules = alertsNeeding(
      context,
      groups.flatMap((group) => group.rules),
    );
    return [
      ...ownerProblems(context, ruler, resource, { link: "rule", rules }),
      ...enforcedNamespace(context, ruler, resource, rules),
      ...missingAlertmanager(context, ruler, rules),
      ...unseenRelabelling(context, ruler, rules),
      ...scrapedByAnother(context, ruler, rules),
    ];
  });
  return [...selected, ...(file ? [] : missingRuler(context, rulers))];
}

/** An agent evaluates no rules, and neither does a resource with no ruleSelector. */
function missingRuler(context: StackContext, rulers: Unwrapped[]): StackProblem[] {
  const idle = rulers[0] ?? ofKind(context.objects, SCRAPERS)[0];
  if (!idle || rulers.some((ruler) => specOf(ruler).at("ruleSelector").value)) return [];
  const left = context.ruleSet.groups.filter(({ origin }) => rulers.length === 0 || origin.kind !== "PrometheusRule");
  if (left.length === 0) return [];
  return stackProblem(context, {
    link: "rule",
    rules:
      left.length < context.ruleSet.groups.length
        ? alertsNeeding(
            context,
            left.flatMap(({ rules }) => rules),
          )
        : undefined,
    place: idle.document.placeOf(["kind"]),
    message: `nothing here evaluates the rules: ${titleOf(idle)} ${rulers[0] ? "has no ruleSelector" : "only scrapes"}`,
    next: `Have a Prometheus or a ThanosRuler select them. ${IF_ELSEWHERE}`,
    unless: { vouch: "ruleSelector", when: "If one that isn't among these files does" },
  });
}

function missingAlertmanager(context: StackContext, ruler: Unwrapped, rules: number[]): StackProblem[] {
  const spec = specOf(ruler);
  const isListed = [...alertmanagersOf(ruler, context.config.major), ...items(spec.at("alertmanagersUrl"))].length > 0;
  const isInSecret = ["additionalAlertManagerConfigs", "alertmanagersConfig"].some((key) => spec.at(key).value);
  if (isListed || isInSecret || context.config.alertmanager === undefined) return [];
  return stackProblem(context, {
    link: "route",
    rules,
    place: spec.placeOf(["alerting"]),
    message: NO_ALERTMANAGER.replace("Prometheus", titleOf(ruler)),
    next: `Name it under spec.${ruler.kind === "ThanosRuler" ? "alertmanagersUrl" : "alerting.alertmanagers"}. ${IF_ELSEWHERE}`,
  });
}

function unseenRelabelling(context: StackContext, ruler: Unwrapped, rules: number[]): StackProblem[] {
  if (context.config.alertmanager === undefined) return [];
  return ["additionalAlertRelabelConfigs", "alertRelabelConfigs", "alertRelabelConfigFile"]
    .filter((key) => specOf(ruler).at(key).value)
    .flatMap((key) =>
      stackProblem(context, {
        link: "route",
        rules,
        place: specOf(ruler).placeOf([key]),
        message: `${titleOf(ruler)} relabels its alerts with steps that aren't read here`,
        next: "Look at them.",
        unless: { vouch: key, when: "If they drop and reroute none of these alerts" },
      }),
    );
}

/** A Prometheus evaluates rules on the series that it has itself. */
function scrapedByAnother(context: StackContext, ruler: Unwrapped, rules: number[]): StackProblem[] {
  const { monitor, scraper, objects } = context;
  if (!monitor || !scraper || ruler === scraper || ruler.kind !== "Prometheus") return [];
  const unselected = whyUnselected(ruler, monitor, objects);
  if (!unselected) return [];
  return stackProblem(context, {
    link: "evidence",
    rules,
    place: unselected.selector.placeOf(),
    message: `${titleOf(ruler)} evaluates the rules, and doesn't select ${titleOf(monitor)}`,
    next: "Have one Prometheus select both.",
    unless: { vouch: "remoteWrite", when: `If ${titleOf(scraper)} sends it the series` },
  });
}

/** The operator makes each rule read only the series of its own namespace. */
function enforcedNamespace(
  context: StackContext,
  ruler: Unwrapped,
  { namespace }: Unwrapped,
  rules: number[],
): StackProblem[] {
  const [spec, ours] = [specOf(ruler), context.monitor?.namespace ?? context.config.stack.target.namespace];
  if (!spec.at("enforcedNamespaceLabel").value || !namespace || !ours || namespace === ours) return [];
  const hasExceptions = ["excludedFromEnforcement", "prometheusRulesExcludedFromEnforce"].some(
    (key) => spec.at(key).value,
  );
  return stackProblem(context, {
    link: "rule",
    rules,
    place: spec.placeOf(["enforcedNamespaceLabel"]),
    message: `the rules may read only the namespace "${namespace}", and the server's series are of "${ours}"`,
    next: "Move the PrometheusRule there.",
    unless: hasExceptions ? { vouch: "enforcedNamespaceLabel", when: "If it is among the exceptions" } : undefined,
  });
}
