// Was the right owner told, in time, because of the fault?

import { labelKey, labelValue } from "../../prometheus/promql/labels.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import type { AlertExpectation } from "../../setup/scenario/plan.js";
import type { JudgedAlert } from "./alerts.js";
import { onsetTime } from "./alerts.js";
import type { CheckOutcome, FiredAlert } from "./check-result.js";
import { failure } from "./check-result.js";
import type { Lack, ToldReason } from "./reason.js";
import type { Policy, RunRecord } from "./record.js";

/** An alert reaching the end of the chain: its receiver, or without routes its own firing. */
interface Arrival {
  interval: FiredAlert;
  at: number;
  delivered: boolean;
  isInferred?: boolean | undefined;
  problem?: StackProblem | undefined;
}

export function checkTold(
  told: AlertExpectation,
  alerts: JudgedAlert[],
  record: RunRecord,
  policy: Policy,
): CheckOutcome {
  const onset = onsetTime(record);
  const deadline = onset + told.within;
  const receiver = record.routed ? policy[told.urgency].receiver[told.owner] : undefined;
  const fitting = alerts.filter((alert) => alert.urgency === told.urgency && isPinned(alert.interval, told));
  const caused = fitting.filter((alert) => !alert.alsoFired);
  const arrivals = caused.flatMap((alert) => arrivalsAt(receiver, alert)).sort((a, b) => a.at - b.at);
  const delivered = arrivals.filter((arrival) => arrival.delivered);
  const inTime = delivered.filter(({ at }) => at <= deadline);
  if (inTime.length > 0) {
    // What was seen to arrive comes before what was only due.
    const seen = inTime.filter(({ isInferred }) => !isInferred);
    const outcome = seen.length > 0 ? checkArrivals(seen, told, alerts, record) : undefined;
    return { receiver, ...(outcome?.status === "pass" ? outcome : checkArrivals(inTime, told, alerts, record)) };
  }

  const fired = caused.map(({ interval }) => interval);
  const more = { receiver, after: delivered[0] && delivered[0].at - onset };
  const dropped = arrivals.find(({ at }) => at <= deadline);
  if (dropped) {
    const reason = dropped.problem
      ? ({ kind: "stack", problem: dropped.problem } as const)
      : ({ kind: "no_integration" } as const);
    return failure("undelivered", reason, { ...more, alerts: [dropped.interval] });
  }
  const punctual = fired.filter(({ firedAt }) => firedAt <= deadline);
  if (punctual.length > 0) {
    const slow = arrivals.find(({ interval }) => punctual.includes(interval));
    const first = slow?.interval ?? punctual[0]!;
    const receivers = caused.find(({ interval }) => interval === first)!.sent.map((sent) => sent.receiver);
    const reason: ToldReason = slow
      ? { kind: "arrived_late", after: slow.at - onset }
      : receivers.length > 0
        ? { kind: "went_elsewhere", receivers }
        : { kind: "never_arrived" };
    return failure("lost", reason, { ...more, alerts: [...new Set([first, ...punctual])] });
  }
  if (record.metricsDiffer === false) return failure("unmeasured", { kind: "metrics_unchanged" });
  if (fired[0]) return failure("late", { kind: "fired_late" }, { ...more, alerts: fired });
  const noisy = fitting[0]?.alsoFired;
  if (!noisy) return failure("never", { kind: "never_fired" });
  const hasOtherLabels = !fitting.some(({ interval }) => labelKey(interval.labels) === labelKey(noisy.labels));
  const inHealthyRun = record.healthyAlerts.includes(noisy);
  return failure("uncaused", { kind: "fires_anyway", inHealthyRun, hasOtherLabels }, { alerts: [noisy] });
}

function isPinned({ name, labels }: FiredAlert, told: AlertExpectation): boolean {
  return (
    (told.alert ?? name) === name &&
    Object.entries(told.labels ?? {}).every(([label, value]) => labelValue(labels, label) === value)
  );
}

function arrivalsAt(receiver: string | undefined, { interval, sent }: JudgedAlert): Arrival[] {
  if (receiver === undefined) return interval.droppedBy ? [] : [{ interval, at: interval.firedAt, delivered: true }];
  return sent
    .filter((one) => one.receiver === receiver)
    .map(({ at, delivered, isInferred, problem }) => ({ interval, at, delivered, isInferred, problem }));
}

/** The first alert to arrive with all that it must carry is the one that has to resolve. */
function checkArrivals(
  arrivals: Arrival[],
  told: AlertExpectation,
  alerts: JudgedAlert[],
  record: RunRecord,
): CheckOutcome {
  const complete = arrivals.filter(({ interval }) => lacking(interval, told).length === 0);
  const end = ({ interval }: Arrival): number => lastEnd(interval, alerts);
  const [first = arrivals[0]!] = complete.sort((a, b) => a.at - b.at || end(a) - end(b) || 0);
  const { interval, at, isInferred = false } = first;
  const after = at - onsetTime(record);
  const more = { alerts: [interval], after };
  if (complete.length === 0) return failure("incomplete", { kind: "incomplete", lacks: lacking(interval, told) }, more);
  const arrived = { kind: "arrived", after, isInferred } as const;
  if (told.resolvesWithin === undefined)
    return { status: "pass", reason: arrived, margin: told.within - after, ...more };
  const resolvedAfter = end(first) - record.start - (record.plan.lifted ?? record.plan.onset);
  if (resolvedAfter > told.resolvesWithin) return failure("unresolved", { kind: "unresolved", resolvedAfter }, more);
  const margin = Math.min(told.within - after, told.resolvesWithin - resolvedAfter);
  return { status: "pass", reason: { ...arrived, resolvedAfter }, margin, ...more };
}

/** An alert that comes back has not resolved. */
function lastEnd({ rule, labels }: FiredAlert, alerts: JudgedAlert[]): number {
  const same = alerts.filter(
    ({ interval }) => interval.rule === rule && labelKey(interval.labels) === labelKey(labels),
  );
  return Math.max(...same.map(({ interval }) => interval.endedAt ?? Infinity));
}

const BROKEN_TEMPLATE = /<error expanding template|<no value>|%!\w?\(/;

/** What `carries` names and the alert lacks: a name, or `name=value`. `runbook_url` is the usual name of a `runbook`. */
function lacking({ labels, annotations }: FiredAlert, { carries = [] }: AlertExpectation): Lack[] {
  return carries.flatMap((entry): Lack[] => {
    const [name = "", wanted] = entry.split(/=(.*)/s);
    const values = [name, `${name}_url`].flatMap((key) => [labelValue(labels, key), labelValue(annotations, key)]);
    const given = values.filter((value) => value.trim() !== "");
    const [found] = given;
    if (wanted !== undefined) return given.includes(wanted) ? [] : [{ kind: "other_value", name, wanted, found }];
    if (given.some((value) => !BROKEN_TEMPLATE.test(value))) return [];
    return [found === undefined ? { kind: "missing", name } : { kind: "broken_template", name, found }];
  });
}
