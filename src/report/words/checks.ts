// What a check found, in one sentence.

import { listed, roughly } from "../../base/words.js";
import type { CheckResult } from "../../check/judge/check-result.js";
import type { Lack, ObservedReason } from "../../check/judge/reason.js";
import type { RunRecord } from "../../check/judge/record.js";
import { formatLabels, formatSeries } from "../../prometheus/promql/labels.js";
import type { AlertExpectation, Expectation } from "../../setup/scenario/plan.js";
import { caveatMessage } from "./caveats.js";
import { when } from "./when.js";

export function checkMessage(check: CheckResult, record: RunRecord): string {
  const found = reasonMessage(check, record);
  return check.caveats ? caveatMessage(found, check, check.caveats) : found;
}

function reasonMessage({ reason, expectation, receiver, alerts = [] }: CheckResult, record: RunRecord): string {
  const [alert, other] = alerts;
  const name = alert?.name;
  const told = expectation as AlertExpectation;
  const { plan } = record;
  const fired = (): string => `${name} fired ${when(alert!.firedAt, record)}`;
  const allowed = (limit = told.within): string => `${roughly(limit)} is allowed`;
  const sought = (): string =>
    `${told.alert ?? `${told.urgency} alert`}${told.labels ? ` with ${formatLabels(told.labels)}` : ""}`;
  switch (reason.kind) {
    case "arrived": {
      const { after, isInferred, resolvedAfter: took, exceptOn } = reason;
      const how = receiver === undefined ? "fired" : `${isInferred ? "was due at" : "reached"} ${receiver}`;
      const resolved =
        took === undefined
          ? ""
          : `, and resolved ${roughly(Math.abs(took))} ${took < 0 ? "before" : "after"} the fault ended`;
      return `${name} ${how} in ${roughly(after)}${resolved}${exceptOn ? `, but not on ${exceptOn}` : ""}`;
    }
    case "incomplete":
      return `${name} arrived without ${listed(reason.lacks.map(describeLack))}`;
    case "unresolved": {
      const fate =
        reason.resolvedAfter === Infinity
          ? `was still firing ${roughly(plan.duration - (plan.lifted ?? plan.onset))}`
          : `resolved only ${roughly(reason.resolvedAfter)}`;
      return `${name} ${fate} after the fault ended; ${allowed(told.resolvesWithin)}`;
    }
    case "no_integration":
      return `${name} reached ${receiver}, which delivered it to nobody`;
    case "never_heard":
      return `${name} was due at ${receiver} after ${roughly(reason.dueAfter)}, but its webhook brought nothing`;
    case "arrived_late":
      return `${fired()}, but reached ${receiver} only after ${roughly(reason.after)}; ${allowed()}`;
    case "went_elsewhere":
      return `${fired()}, but went to ${listed(reason.receivers)}, not to ${receiver}`;
    case "never_arrived":
      return `${fired()}, but never reached ${receiver ?? "Alertmanager"}`;
    case "metrics_unchanged":
      return `no ${sought()} could fire: no metric differs from a healthy run`;
    case "fired_late":
      return `${name} fired late, ${when(alert!.firedAt, record)}; ${allowed()}`;
    case "fires_anyway": {
      const how = reason.inHealthyRun ? `${name} also fires with no fault` : fired();
      return `${how}${reason.hasOtherLabels ? ", under other labels" : ""}, so it proves nothing`;
    }
    case "never_fired":
      return `no ${sought()} fired in the ${roughly(plan.duration - plan.onset)} that followed`;

    case "quiet": {
      const who = reason.owner ? `the ${reason.owner} owner was not` : "nobody was";
      return `${who} ${reason.ticketsToo ? "told" : "paged"}`;
    }
    case "fired": {
      const always = reason.inHealthyRun && plan.disturbances.length > 0 ? ", as it does with no fault" : "";
      return `${name} fired as a ${reason.urgency} ${when(alert!.firedAt, record)}${always}`;
    }
    case "reached":
      return `${name} reached ${receiver} ${when(reason.at, record)}`;
    case "reached_pager":
      return `${name} is no page, but it reached ${receiver}`;
    case "paged_stranger":
      return `${name} paged ${receiver}, which is neither owner's receiver`;
    case "no_routes":
      return "without an Alertmanager config, an alert has no owner";
    case "shared_receiver":
      return `both owners share ${listed(reason.receivers)}`;
    case "told_again":
      return `${name} reached ${receiver} ${when(reason.at, record)}, though ${other!.name} had paged`;
    case "told_once":
      return "nobody was told again after a page";

    case "heartbeat":
      return reason.silence > reason.every
        ? `${receiver} heard nothing of ${name} for ${roughly(reason.silence)}; ${allowed(reason.every)}`
        : `${name} reached ${receiver} at least every ${roughly(reason.silence)}`;
    case "no_heartbeat":
      return `no alert fires all the time, so nothing keeps reaching ${receiver}`;
    case "heartbeat_disturbs":
      return `${name} always fires, and it reached ${receiver}`;
    case "heartbeat_unstated":
      return 'no heartbeat can be followed: give `alertmanager` and "heartbeat: { receiver: NAME }" in firedrill.yaml';

    case "untouched":
      return `the ${reason.disturbance.kind} ${reason.disturbance.name} touched nothing, so this run tests nothing`;
    case "stack":
      return `${alert ? `${fired()}, but ` : ""}${reason.problem.problem.message}`;
    case "rule_failed":
      return `a rule failed to evaluate ${when(reason.failure.at, record)}: ${reason.failure.message}`;
    case "secret_unplanted":
      return `no traffic carried the secret in ${reason.carrier}, so this run does not test it`;
    case "no_alert_to_search":
      return "no alert fired, so no notification was searched for secrets";
    case "searched": {
      const { sink, count, leaks } = reason;
      const places = leaks.map(({ carrier, path }) => `the secret of ${carrier} (at ${path.join(".") || "a key"})`);
      if (leaks.length > 0) return `a ${sink} holds ${listed(places)}`;
      return count > 0 ? `no secret was found (${count} searched)` : `there was no ${sink} to search for secrets`;
    }
    case "caveat":
      return "";
    default:
      return observedMessage(reason, expectation!, record);
  }
}

function describeLack(lack: Lack): string {
  if (lack.kind === "missing") return lack.name;
  if (lack.kind === "broken_template")
    return `a readable ${lack.name} (its template gave ${JSON.stringify(lack.found)})`;
  return `${lack.name}=${lack.wanted}${lack.found ? ` (it has ${lack.found})` : ""}`;
}

function observedMessage(reason: ObservedReason, expectation: Expectation, { seen, panels }: RunRecord): string {
  if (reason.kind === "status") {
    const { status } = expectation as Extract<Expectation, { kind: "status" }>;
    const wrong = reason.wrong.map(
      (name) => `${name} was ${seen.statuses[name] ?? "not checked"} (expected ${status[name]})`,
    );
    if (wrong.length === 0) return listed(Object.entries(status).map(([name, value]) => `${name} was ${value}`));
    return `${listed(wrong)}${seen.detail ? `: ${seen.detail}` : ""}`;
  }
  if (expectation.kind === "outcome") {
    if (reason.isMet) return `${expectation.outcome} was seen`;
    const instead = seen.outcomes.length > 0 ? `only ${listed(seen.outcomes, Infinity)}` : "nor any other";
    return `no layer saw the outcome ${expectation.outcome}, ${instead}`;
  }
  if (expectation.kind === "verdict") {
    if (seen.verdict === undefined) return "no agent was audited";
    return `the worst agent was ${seen.verdict}${reason.isMet ? "" : `, not ${expectation.verdict}: ${seen.verdictReason}`}`;
  }
  const { title } = expectation as Extract<Expectation, { kind: "panel" }>;
  const view = panels?.get(title);
  if (!view) return `the panel "${title}" was not observed`;
  if (view.kind === "too_long")
    return `the panel "${title}" reads more of a recording rule's past than can be evaluated; expect a panel with a shorter range`;
  const round = (value: number): number => Number(value.toPrecision(3));
  if (view.kind === "moved")
    return `${formatSeries(view.labels)} goes from ${round(view.healthy)} to ${round(view.faulty)}`;
  return `the panel hides the fault: ${view.kind === "query_fails" ? `its query fails: ${view.error}` : HIDDEN[view.kind]}`;
}

const HIDDEN = {
  no_query: "it has no Prometheus query",
  no_data: "it has no data",
  unmoved: "it looks as it does in a healthy run",
};
