// For a check that didn't pass: what the real stack showed of why.

import { listed } from "../../base/words.js";
import { onsetTime } from "../../check/judge/alerts.js";
import type { CheckResult, FiredAlert } from "../../check/judge/check-result.js";
import type { Judgement } from "../../check/judge/judge.js";
import type { RunRecord } from "../../check/judge/record.js";
import { formatMatcher } from "../../prometheus/promql/matchers.js";
import { explainLoss } from "../../prometheus/routing/explain.js";
import { foreignSilences } from "../../real/drill/due.js";
import type { DrillEvidence } from "../../real/drill/evidence.js";
import { alertName } from "../../real/drill/guard.js";
import { isMatched, unlabelledSince } from "../../real/drill/match.js";
import { agree } from "../../real/drill/observed-timeline.js";
import type { Preflight } from "../../real/drill/preflight.js";
import { candidatesFor } from "../../real/drill/stack-rules.js";
import type { AlertExpectation } from "../../setup/scenario/plan.js";
import type { Detail } from "../result.js";
import { when } from "../words/when.js";

const MOST_RULES = 3;

export function explainDrill(
  check: CheckResult,
  { record }: Judgement,
  preflight: Preflight,
  evidence: DrillEvidence,
): Detail[] {
  const { expectation, cause, alerts: [alert] = [] } = check;
  if (expectation?.kind !== "told") return [];
  if (check.caveats?.some(({ reason }) => reason.kind === "own_traffic_only")) {
    const next = "Point the monitor or the clients at the proxy, or give --via the gateway that leads to it.";
    return [{ message: "no request that the team's monitoring could see met the fault", next }];
  }
  if (cause === "lost") return whyLost(alert!, check, record, preflight, evidence);
  if (cause === "undelivered" && preflight.routing!.receivers.get(check.receiver!)!.integrations.length > 0) {
    const next = "Check that its webhook names the drill's --webhook address and token, and read Alertmanager's log.";
    return [{ message: `Alertmanager held ${alert!.name} for ${check.receiver}, and nothing suppressed it`, next }];
  }
  return alert || evidence.aborted ? [] : whyNone(expectation, record, preflight, evidence);
}

function whyLost(
  alert: FiredAlert,
  check: CheckResult,
  record: RunRecord,
  preflight: Preflight,
  evidence: DrillEvidence,
): Detail[] {
  const { name, labels, firedAt } = alert;
  const held = evidence.watch.held.filter((one) => agree(labels, one.labels) && (one.to ?? Infinity) > firedAt);
  if (held.length === 0) {
    const next = "Check `alerting` and `alert_relabel_configs` in its config, and that this is its Alertmanager.";
    return [{ message: `Prometheus fired ${name}, but Alertmanager never had it`, next }];
  }
  const silenced = [...new Set(held.flatMap((one) => foreignSilences(one, evidence)))].map((id): Detail => {
    const silence = evidence.silences.find((one) => one.id === id);
    const which = silence
      ? ` (${silence.matchers.map(formatMatcher).join(", ")}), set by ${silence.createdBy} until ${silence.endsAt}: ${silence.comment}`
      : "";
    return { message: `${name} was swallowed by the silence ${id}${which}`, next: "Expire it, if it is stale." };
  });
  if (silenced.length > 0) return silenced;

  // Replayed under the running config, the alerts that it held show which line is to blame.
  const all = evidence.watch.held.map(({ labels, from, to }) => ({
    ...alert,
    ...{ name: labels.alertname ?? "", labels, firedAt: from, endedAt: to },
  }));
  const deadline = onsetTime(record) + (check.expectation as AlertExpectation).within;
  const index = evidence.watch.held.indexOf(held[0]!);
  const losses = explainLoss(preflight.routing!, all, index, check.receiver!, deadline);
  if (losses.length > 0) return losses.map(({ place, message, hint }) => ({ ...place, message, next: hint }));
  const isInhibited = held.some(({ inhibitedBy }) => inhibitedBy.length > 0);
  const state = isInhibited ? "as inhibited" : `for ${listed(held[0]!.receivers)}`;
  return [{ message: `Alertmanager held ${name} ${state}, from ${when(held[0]!.from, record)}` }];
}

function whyNone(told: AlertExpectation, record: RunRecord, preflight: Preflight, { watch }: DrillEvidence): Detail[] {
  const since = watch.alerts.filter(({ pendingAt }) => pendingAt >= onsetTime(record));
  const names = candidatesFor(told, preflight.rules).map(({ name }) => name);
  const unmatched = unlabelledSince(preflight, since, 0).filter(
    ({ labels, firedAt }) => firedAt !== undefined && names.includes(labels.alertname!),
  );
  const rules = candidatesFor(told, preflight.rules).map(({ name, query }) => ({
    name,
    query,
    alert: since.find(({ labels }) => labels.alertname === name && isMatched(preflight, labels)),
  }));
  return [
    ...unmatched
      .slice(0, MOST_RULES)
      .map((interval) => ({ message: `${alertName(interval)} fired, but lacks a label of --match` })),
    ...(rules.length === 0
      ? [{ message: `no rule that is loaded, and fits --match, can give a ${told.urgency}` }]
      : []),
    ...rules
      .sort((a, b) => Number(!a.alert) - Number(!b.alert))
      .slice(0, MOST_RULES)
      .map(({ name, query, alert: interval }) => ({
        message: interval
          ? `${name} was pending from ${when(interval.pendingAt, record)}, but never outlasted its \`for\``
          : `${name} was never true: ${query}`,
        next: interval ? undefined : "If it is right, check that whatever it reads is measured through the proxy.",
      })),
  ];
}
