// For a check that didn't pass: the lines of the user's files that are to blame.

import { listed, roughly } from "../../base/words.js";
import { onsetTime } from "../../check/judge/alerts.js";
import type { CheckResult, FiredAlert } from "../../check/judge/check-result.js";
import type { Judgement } from "../../check/judge/judge.js";
import type { RunRecord } from "../../check/judge/record.js";
import { descendants, isRange } from "../../prometheus/promql/ast.js";
import { formatLabels } from "../../prometheus/promql/labels.js";
import { matchesAll } from "../../prometheus/promql/matchers.js";
import type { RoutingConfig } from "../../prometheus/routing/config.js";
import { explainLoss } from "../../prometheus/routing/explain.js";
import { matchRoutes } from "../../prometheus/routing/tree.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import type { Detail } from "../result.js";
import { when } from "../words/when.js";
import { explainCaveat } from "./caveats.js";
import { type ExplainContext, explainLate, explainNever } from "./missed-alert.js";
import { placeInExpr } from "./why-silent.js";

export function explainCheck(check: CheckResult, judgement: Judgement, context: ExplainContext): Detail[] {
  const { record } = judgement;
  const [alert] = check.alerts ?? [];
  const told = check.expectation?.kind === "told" ? check.expectation : undefined;
  if (check.cause === "error") return explainErrors(record, context);
  if (check.expectation?.kind === "panel") {
    const place = record.panels?.get(check.expectation.title)?.place;
    return place ? [{ ...place, message: "this is what the panel draws" }] : [];
  }
  if (check.caveats) return check.caveats.flatMap((caveat) => explainCaveat(caveat, context.ruleSet, context.scope));
  if (check.reason.kind === "stack") return [check.reason.problem.problem];
  if (check.reason.kind === "no_heartbeat")
    return [
      { message: "a heartbeat is an alert with `expr: vector(1)`", next: `Add one, routed to ${check.receiver}.` },
    ];
  if (check.reason.kind === "heartbeat") return explainMissedBeat(alert!, check.receiver!, context.routing!);
  if (!alert) return told ? explainNever(told, judgement, context) : [];
  const rule = context.ruleSet.rules[alert.rule]!;
  switch (check.cause) {
    case "late":
      return explainLate(rule, alert, told!, record, context);
    case "uncaused":
    case "noise": {
      const message = `${rule.name}: this was true ${when(alert.pendingAt, record)}, for ${formatLabels(alert.labels)}`;
      return [{ ...placeInExpr(rule), message }];
    }
    case "repeated": {
      const first = check.alerts![1]!;
      const isAgain = alert.rule === first.rule;
      const swapped = context.routing?.inhibitions.find(
        ({ source, target }) => matchesAll(source, alert.labels) && matchesAll(target, first.labels),
      );
      if (swapped && !isAgain) {
        const message = `this has ${alert.name} inhibit ${first.name}, which came first and had told someone already`;
        return [
          { ...swapped.place, message, next: "Check whether its source and its target are the wrong way round." },
        ];
      }
      const next = isAgain
        ? "Bridge its gaps with `keep_firing_for`, and keep labels that change out of it."
        : "Have one of the two inhibit the other. The one that inhibits must fire first, and last as long.";
      return [
        { ...rule.node.placeOf(["alert"]), message: `${rule.name} fired with ${formatLabels(alert.labels)}`, next },
      ];
    }
    case "unresolved":
      return [explainLingering(rule)];
    case "incomplete":
      return [
        {
          ...rule.node.placeOf(["annotations"]),
          message: `${rule.name} has ${listed(Object.keys({ ...alert.labels, ...alert.annotations }), Infinity)}`,
        },
      ];
    case "stray":
      return matchRoutes(context.routing!, alert.labels)
        .filter(({ receiver }) => receiver === check.receiver)
        .map((route) => ({
          ...route.placeOf("receiver"),
          message: `this route takes ${formatLabels(alert.labels)}`,
        }));
    default: {
      if (alert.droppedBy) {
        const message = `this step of alert_relabel_configs drops ${formatLabels(alert.labels)}`;
        return [{ ...alert.droppedBy, message, next: "Narrow it, so that it lets this alert through." }];
      }
      const { alerts } = record.timeline;
      const deadline = told ? onsetTime(record) + told.within : record.start + record.plan.duration;
      return explainLoss(context.routing!, alerts, alerts.indexOf(alert), check.receiver!, deadline).map(
        ({ place, message, hint }) => ({ ...place, message, next: hint }),
      );
    }
  }
}

function explainMissedBeat({ labels }: FiredAlert, receiver: string, routing: RoutingConfig): Detail[] {
  const routes = matchRoutes(routing, labels).filter((route) => route.receiver === receiver);
  return [
    ...routes.map(({ place, repeatInterval, groupInterval }) => ({
      ...place,
      message: `this route repeats it every ${roughly((Math.floor(repeatInterval / groupInterval) + 1) * groupInterval)}, unless it is muted`,
      next: "A repeat comes at the first group_interval after repeat_interval is over.",
    })),
    ...routing.inhibitions
      .filter(({ target }) => matchesAll(target, labels))
      .map(({ place }) => ({
        ...place,
        message: "this can inhibit it",
        next: "Leave the heartbeat out of its target.",
      })),
  ];
}

function explainLingering(rule: Rule): Detail {
  if (rule.keepFiringFor > 0) {
    return {
      ...rule.node.placeOf(["keep_firing_for"]),
      message: `this keeps it firing for ${roughly(rule.keepFiringFor)} more`,
    };
  }
  const [widest] = descendants(rule.expr)
    .filter(isRange)
    .sort((a, b) => b.range - a.range);
  if (!widest) return { ...placeInExpr(rule), message: `${rule.name}: this stayed true after the fault ended` };
  return {
    ...placeInExpr(rule, widest),
    message: `${rule.name}: this window remembers the fault for ${roughly(widest.range)}`,
    next: "Join it with `and` to the same test over a short window.",
  };
}

function explainErrors({ timeline, outOfScope }: RunRecord, { ruleSet }: ExplainContext): Detail[] {
  return timeline.failures
    .filter(({ rule }) => !outOfScope.has(rule))
    .map(({ rule }) => ruleSet.rules[rule]!)
    .map((rule) => ({
      ...placeInExpr(rule),
      message: `while this fails, ${rule.name} ${rule.kind === "alert" ? "cannot fire" : "records nothing"}`,
    }));
}
