// For an expected alert that came late or never: the rules that should have fired, and why they didn't.

import { listed, roughly } from "../../base/words.js";
import { onsetTime, URGENCIES } from "../../check/judge/alerts.js";
import type { FiredAlert } from "../../check/judge/check-result.js";
import type { Judgement } from "../../check/judge/judge.js";
import type { Policy, RunRecord } from "../../check/judge/record.js";
import type { RuleInput } from "../../check/rules/input.js";
import { isAbsentCall } from "../../check/rules/selectors.js";
import { expectedSpan, rulesFor } from "../../check/run/candidates.js";
import { type Symptom, tellsApart } from "../../check/run/symptom.js";
import { type Family, readsExchanges, UP } from "../../model/metrics/family.js";
import { selectsOtherServer } from "../../model/metrics/scope.js";
import { descendants } from "../../prometheus/promql/ast.js";
import { formatLabels } from "../../prometheus/promql/labels.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { RoutingConfig } from "../../prometheus/routing/config.js";
import { matchReceivers, matchRoutes } from "../../prometheus/routing/tree.js";
import { fixedLabels } from "../../prometheus/rules/dependencies.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import { isOtherServers } from "../../setup/scenario/neighbour.js";
import type { AlertExpectation, Owner, Urgency } from "../../setup/scenario/plan.js";
import type { Detail } from "../result.js";
import { when } from "../words/when.js";
import { describeExclusion, placeInExpr, type Stretch, type Workings, whySilent } from "./why-silent.js";

export interface ExplainContext extends Workings {
  policy: Policy;
  routing: RoutingConfig | undefined;
  /** The families whose series differ from the healthy run's. */
  changed(): Family[];
  symptom(): Symptom;
}

/** How many silent rules are looked into, and how many of those are explained. */
const EXAMINED = 8;
const EXPLAINED = 3;

function stretchOf(told: AlertExpectation, record: RunRecord): Stretch {
  return { ...expectedSpan(told, record), when: (time) => when(time, record) };
}

export function explainNever(told: AlertExpectation, { record, alerts }: Judgement, context: ExplainContext): Detail[] {
  const { ruleSet, scope, policy } = context;
  const meaning = `a ${told.urgency} is an alert whose ${describeUrgency(told.urgency, policy)}`;
  const nearMiss = alerts.find(
    ({ interval: alert, alsoFired }) =>
      !alsoFired && (told.alert ?? alert.name) === alert.name && !isOtherOwners(alert.labels, told, context),
  );
  const details: Detail[] = [];
  if (nearMiss) {
    const { interval: alert, urgency } = nearMiss;
    const [label = ""] = Object.keys(policy[told.urgency].labels);
    const fired = `${alert.name} fired ${when(alert.firedAt, record)}`;
    details.push({
      ...ruleSet.rules[alert.rule]!.node.placeOf(["labels", label]),
      message: urgency === told.urgency ? `${fired}, with ${formatLabels(alert.labels)}` : `${fired}, but ${meaning}`,
      next: urgency ? undefined : `If your labels differ, set ${told.urgency}.labels in firedrill.yaml.`,
    });
  }
  const rules = rulesFor(told, ruleSet.rules, policy);
  const inScope = rules.filter(({ index }) => !scope.outOfScope.has(index));
  if (rules.length === 0 && !nearMiss)
    return [{ message: `no rule could ${told.urgency === "page" ? "page" : "open a ticket"}: ${meaning}` }];
  const excluded = rules.flatMap(({ index }) => scope.inputs[index]!).find(({ exclusion }) => exclusion);
  if (inScope.length === 0 && excluded) details.push(describeExclusion(excluded));
  else if (inScope.length === 0 && rules[0]) {
    details.push({
      ...placeInExpr(rules[0]),
      message: `${listed(rules.map(({ name }) => name))} ${rules.length > 1 ? "read" : "reads"} no metric of this server`,
      next: rules.some(({ index }) =>
        scope.inputs[index]!.some(({ selector }) => selectsOtherServer(scope.scraping, selector.matchers)),
      )
        ? "What is there watches another of the config's servers. Widen it, or add a rule for this one."
        : "Name your own metrics and job under `metrics` and `target` in firedrill.yaml; `init` drafts both.",
    });
  }
  const silent = inScope.filter(
    (rule) =>
      !alerts.some(({ interval: alert }) => alert.rule === rule.index) &&
      !isOtherOwners(fixedLabels(rule), told, context),
  );
  const misnamed = record.timeline.alerts.find(
    ({ rule, firedAt = -Infinity, labels }) =>
      silent.some(({ index }) => index === rule) && firedAt >= onsetTime(record) && isOtherServers(labels, record.plan),
  );
  if (misnamed) {
    details.push({
      ...ruleSet.rules[misnamed.rule]!.node.placeOf(["labels"]),
      message: `${misnamed.name} fired, but with another server's labels: ${formatLabels(misnamed.labels)}`,
      next: "Have the alert carry the labels of the server that is failing.",
    });
  }
  const blames = suspects(silent, told, record, context).map((rule) =>
    whySilent(rule, stretchOf(told, record), context),
  );
  const nearest = blames.sort((a, b) => a.distance - b.distance).slice(0, EXPLAINED);
  return [...details, ...nearest.flatMap((blame) => blame.details)];
}

/** An alert that the routes take to the other owner alone is doing another job. */
export function isOtherOwners(
  labels: Labels,
  { owner, alert }: AlertExpectation,
  { routing, policy }: Pick<ExplainContext, "routing" | "policy">,
): boolean {
  if (!routing || alert !== undefined) return false;
  const reached = matchReceivers(routing, labels);
  const reaches = (one: Owner): boolean => URGENCIES.some((urgency) => reached.includes(policy[urgency].receiver[one]));
  // The service's owner often gets whatever no route claims, as an alert whose labels aren't all known would be.
  return (
    !reaches(owner) &&
    reaches(owner === "service" ? "workflow" : "service") &&
    matchRoutes(routing, labels).some(({ parent }) => parent)
  );
}

/** A stopped server counts nothing, but its platform notices, and so does a test for absence. */
function seesAStop({ kind, rule }: RuleInput): boolean {
  return kind === "platform" || descendants(rule.expr).some(isAbsentCall);
}

/** The rules that could have seen the fault, the likeliest first. One whose metrics are blind to it isn't to blame. */
function suspects(rules: Rule[], told: AlertExpectation, record: RunRecord, context: ExplainContext): Rule[] {
  const { scope, changed } = context;
  const symptom = context.symptom();
  const scored = rules.map((rule) => {
    const inputs = scope.inputs[rule.index]!;
    const families = inputs.flatMap((input) => input.families);
    const signs = [
      record.timeline.alerts.some((alert) => alert.rule === rule.index && alert.pendingAt >= onsetTime(record)),
      inputs.some(({ typo }) => typo) || told.alert !== undefined,
      families.some(
        (family) =>
          family !== UP && tellsApart(family, symptom) && (readsExchanges(family) || changed().includes(family)),
      ),
      families.includes(UP) ? changed().includes(UP) : symptom.isDown && inputs.some(seesAStop),
    ];
    return { rule, score: signs.reduce((sum, sign) => sum * 2 + Number(sign), 0) };
  });
  return scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, EXAMINED)
    .map(({ rule }) => rule);
}

export function explainLate(
  rule: Rule,
  alert: FiredAlert,
  told: AlertExpectation,
  record: RunRecord,
  context: ExplainContext,
): Detail[] {
  const deadline = onsetTime(record) + told.within;
  const became = `its expression became true ${when(alert.pendingAt, record)}`;
  if (alert.pendingAt <= deadline) {
    const message = `${rule.name}: ${became}, and then \`for\` held it for ${roughly(alert.firedAt - alert.pendingAt)}`;
    return [{ ...rule.node.placeOf(["for"]), message, next: "Shorten `for`." }];
  }
  const { details } = whySilent(rule, { ...stretchOf(told, record), to: deadline }, context);
  return details.map((detail) => ({ ...detail, message: `until the deadline, ${detail.message}` }));
}

/** "severity is page or critical" */
function describeUrgency(urgency: Urgency, policy: Policy): string {
  return Object.entries(policy[urgency].labels)
    .map(([name, values]) => `${name} is ${values.join(" or ")}`)
    .join(" and ");
}
