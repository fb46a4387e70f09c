// Completes a backend's alerts and notifications to the record that the judge takes.

import type { RuleSetResult } from "../../prometheus/rules/evaluate.js";
import type { Timeline } from "../../prometheus/timeline.js";
import type { Caveat } from "../judge/caveat.js";
import type { RunRecord } from "../judge/record.js";
import { configCaveats, guessedLabelCaveats, stackCaveats } from "./config-caveats.js";
import type { Monitoring } from "./monitoring.js";
import type { RecordedRun } from "./recorded-run.js";
import { ruleCaveats } from "./rule-caveats.js";
import { thinTrafficCaveats } from "./thin-traffic.js";
import { untriedCaveats } from "./untried-caveats.js";

/** Our own evaluations of a run and of its healthy run. They give the panels and the caveats on any backend. */
export interface Evaluations {
  recording: RuleSetResult;
  healthy: RuleSetResult;
}

/** `differs` says whether any series differs from the healthy run's. It is costly, and seldom needed. */
export function runRecord(
  run: RecordedRun,
  happened: Pick<RunRecord, "start" | "timeline" | "healthyAlerts" | "period" | "uptime" | "caveats">,
  evaluations: Evaluations,
  differs: () => boolean,
  monitoring: Monitoring,
): RunRecord {
  const { plan, seen } = run;
  const { routing, scope, panels } = monitoring;
  const { start, timeline, healthyAlerts } = happened;
  const usual = new Set(healthyAlerts.map(({ rule }) => rule));
  const hasNewAlert = timeline.alerts.some(
    ({ rule, pendingAt }) => pendingAt >= start + plan.onset && !usual.has(rule),
  );
  const isNeeded = plan.expect.some(({ kind }) => kind === "told");
  const metricsDiffer = isNeeded ? hasNewAlert || differs() : undefined;
  return {
    plan,
    ...happened,
    seen,
    routed: routing !== undefined,
    outOfScope: scope.outOfScope,
    metricsDiffer,
    caveats: [
      ...happened.caveats,
      ...configCaveats(monitoring),
      ...notificationCaveats(timeline),
      ...thinTrafficCaveats({ plan, seen }),
      ...ruleCaveats({ start, plan, seen, metricsDiffer }, evaluations.recording, monitoring),
      ...guessedLabelCaveats(plan, monitoring),
      ...untriedCaveats(run, monitoring),
    ],
    panels: panels.view(plan, start, evaluations.recording, evaluations.healthy),
  };
}

/** The messages that may or may not have been delivered. */
function notificationCaveats({ alerts, notifications }: Timeline): Caveat[] {
  return notifications.flatMap(({ problem, status, alertIndex, receiver }) =>
    problem && !problem.isCertain && status === "firing"
      ? stackCaveats({ ...problem, rules: [alerts[alertIndex]!.rule], receivers: [receiver] })
      : [],
  );
}
