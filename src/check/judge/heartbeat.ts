// Did an alert that always fires keep reaching the dead man's switch, and nobody else?

import type { HeartbeatExpectation } from "../../setup/scenario/plan.js";
import { URGENCIES, urgencyOf } from "./alerts.js";
import { caveatOnTheWay } from "./caveat.js";
import { type CheckOutcome, type FiredAlert, failure, undecided } from "./check-result.js";
import { brokenOutcome } from "./earned.js";
import type { Policy, RunRecord } from "./record.js";

export function checkHeartbeat({ wanted }: HeartbeatExpectation, record: RunRecord, policy: Policy): CheckOutcome {
  if (!wanted || !record.routed) return { status: "unknown", reason: { kind: "heartbeat_unstated" } };
  const { receiver, every } = wanted;
  const { start, plan, timeline, healthyAlerts } = record;
  // An alert that the fault sets off would feed the switch only while something is wrong.
  const steady = timeline.alerts.filter(
    (alert): alert is FiredAlert =>
      (alert.firedAt ?? Infinity) <= start + every &&
      healthyAlerts.some(
        ({ rule, firedAt, endedAt }) => rule === alert.rule && firedAt !== undefined && endedAt === undefined,
      ),
  );
  const sentOf = (alert: FiredAlert): typeof timeline.notifications =>
    timeline.notifications.filter(
      ({ alertIndex, status }) => timeline.alerts[alertIndex] === alert && status === "firing",
    );
  const alert =
    steady.find((one) => sentOf(one).some((sent) => sent.receiver === receiver)) ??
    steady.find(({ labels }) => !urgencyOf(labels, policy));
  if (!alert) return failure("never", { kind: "no_heartbeat" }, { receiver });

  const more = { alerts: [alert], receiver };
  const sent = sentOf(alert);
  const people = URGENCIES.flatMap((urgency) => Object.values(policy[urgency].receiver));
  const stray = sent.find((one) => one.delivered && people.includes(one.receiver));
  if (stray) return failure("stray", { kind: "heartbeat_disturbs" }, { ...more, receiver: stray.receiver });
  const due = sent.filter((one) => one.receiver === receiver);
  if (due.length === 0) return failure("lost", { kind: "never_arrived" }, more);
  const beats = due.filter(({ delivered }) => delivered).map(({ at }) => at);
  if (beats.length === 0) {
    const { problem } = due[0]!;
    return failure("undelivered", problem ? { kind: "stack", problem } : { kind: "no_integration" }, more);
  }

  // A heartbeat reads no metric, so of all that is broken or guessed, only the stack past the scrapes concerns it.
  const caveats = record.caveats.filter(({ reason }) => reason.kind === "stack" && reason.problem.link !== "evidence");
  const broken = caveatOnTheWay(caveats, "broken", alert.rule, receiver);
  if (broken) return { ...brokenOutcome(broken), ...more };
  const silence = longestSilence(beats, start, start + plan.duration);
  const reason = { kind: "heartbeat", silence, every } as const;
  if (silence > every) return failure("lost", reason, more);
  const doubt = caveatOnTheWay(caveats, "alert", alert.rule, receiver);
  const met: CheckOutcome = { status: "pass", reason, ...more };
  return doubt ? undecided(met, [doubt]) : met;
}

function longestSilence(beats: number[], start: number, end: number): number {
  const moments = [start, ...beats.filter((at) => at > start && at < end).sort((a, b) => a - b), end];
  return moments.slice(1).reduce((longest, at, i) => Math.max(longest, at - moments[i]!), 0);
}
