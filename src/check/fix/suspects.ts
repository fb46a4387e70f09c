// For a check that failed: the edits to what the team has that are worth trying.

import { memo } from "../../prometheus/promql/memo.js";
import { rulesReadBy } from "../../prometheus/rules/dependencies.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import { urgencyOf } from "../judge/alerts.js";
import type { Cause, CheckResult } from "../judge/check-result.js";
import type { Judgement } from "../judge/judge.js";
import { OWNERS } from "../judge/quiet.js";
import { rulesFor } from "../run/candidates.js";
import type { RecordedRun } from "../run/recorded-run.js";
import { findSymptom, tellsApart } from "../run/symptom.js";
import type { Draft } from "./draft.js";
import type { Edit } from "./edit.js";
import { routeRepairs } from "./route-repairs.js";
import { ruleRepairs } from "./rule-repairs.js";
import { stackRepairs } from "./stack-repairs.js";
import type { Trials } from "./trials.js";

/** A check that failed in one run. */
export interface Gap {
  recorded: RecordedRun;
  judgement: Judgement;
  check: CheckResult;
}

/** Something that may be to blame, and the ways to mend it. */
export interface Suspect {
  id: string;
  /** The higher, the plainer its part in this gap. */
  weight: number;
  edits(): Edit[];
}

const ON_THE_ROUTE: (Cause | undefined)[] = ["lost", "stray", "repeated", "undelivered"];

const symptomOf = memo(({ recording, healthy }: RecordedRun) => findSymptom(recording, healthy), new WeakMap());

export function suspectsOf(gap: Gap, draft: Draft, trials: Trials): Suspect[] {
  const { reason, cause, receiver, expectation } = gap.check;
  if (reason.kind === "stack")
    return [{ id: reason.problem.problem.message, weight: 3, edits: () => stackRepairs(reason.problem, draft) }];
  const { ruleSet } = draft.monitoring;
  const alerts = suspectAlerts(gap, draft, trials);
  const read = [...alerts].flatMap(([alert, weight]) =>
    rulesReadBy(ruleSet, alert).map((rule) => [rule, weight - 0.5] as const),
  );
  const rules = [...alerts, ...read].map(([rule, weight]) => ({
    id: `rule ${rule.index}`,
    weight,
    edits: () => ruleRepairs(rule, draft.monitoring),
  }));
  const isRouted =
    ON_THE_ROUTE.includes(cause) || (cause === "noise" && receiver !== undefined && expectation?.kind === "quiet");
  return isRouted ? [...routeSuspects(gap, draft), ...rules] : rules;
}

function routeSuspects({ check, judgement }: Gap, { monitoring }: Draft): Suspect[] {
  const { config } = monitoring;
  const [alert, first] = check.alerts ?? [];
  if (!alert) return [];
  const urgency = urgencyOf(alert.labels, config) ?? "ticket";
  const others = OWNERS.map((owner) => config[urgency].receiver[owner]).filter((name) => name !== check.receiver);
  const isRepeat = check.cause === "repeated";
  const beside = [...(isRepeat ? [first!] : []), ...judgement.alerts.map(({ interval }) => interval)].map(
    ({ labels }) => labels,
  );
  const astray = {
    labels: alert.labels,
    receiver: check.expectation?.kind === "told" ? check.receiver : others[0],
    beside,
    isRepeat,
  };
  const id = `route ${alert.name} ${astray.receiver} ${check.cause} ${isRepeat && first!.name}`;
  return [{ id, weight: 4, edits: () => routeRepairs(astray, monitoring) }];
}

function suspectAlerts({ check, judgement, recorded }: Gap, { monitoring }: Draft, trials: Trials): Map<Rule, number> {
  const { ruleSet, scope, config } = monitoring;
  const { expectation, reason, alerts = [] } = check;
  const weights = new Map(alerts.map(({ rule }) => [ruleSet.rules[rule]!, 3]));
  const suspect = (rule: Rule, weight: number): unknown => weights.set(rule, Math.max(weight, weights.get(rule) ?? 0));
  if (reason.kind === "rule_failed") suspect(ruleSet.rules[reason.failure.rule]!, 3);
  if (expectation?.kind === "panel") for (const rule of monitoring.panels.rules) suspect(rule, 1);
  // The alert that should have held back a second one may have come too late, or never.
  const pinned = judgement.record.plan.expect.flatMap((one) => (one.kind === "told" && one.alert ? one.alert : []));
  if (check.cause === "repeated" || check.cause === "lost")
    for (const { interval } of judgement.alerts) suspect(ruleSet.rules[interval.rule]!, 2);
  if (expectation?.kind !== "told") return weights;
  if (expectation.alert) {
    for (const rule of scope.alerts)
      if (pinned.includes(rule.name)) suspect(rule, rule.name === expectation.alert ? 3.5 : 1);
    return weights;
  }
  if (ON_THE_ROUTE.includes(check.cause)) return weights;
  const showing = trials.changed(recorded).filter((family) => tellsApart(family, symptomOf(recorded)));
  const stirred = (rule: Rule): boolean => judgement.record.timeline.alerts.some((alert) => alert.rule === rule.index);
  for (const rule of rulesFor(expectation, ruleSet.rules, config)) {
    const inputs = scope.inputs[rule.index]!;
    if (stirred(rule)) suspect(rule, 2);
    else if (inputs.some(({ families }) => families.some((family) => showing.includes(family)))) suspect(rule, 1);
  }
  // One with no urgency at all was perhaps meant to have this one.
  for (const { interval, urgency } of judgement.alerts) if (!urgency) suspect(ruleSet.rules[interval.rule]!, 1);
  return weights;
}
