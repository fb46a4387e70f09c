// What a drill observed, as the record that the judge takes.

import { onsetTime } from "../../check/judge/alerts.js";
import { type Judgement, judge } from "../../check/judge/judge.js";
import type { RunRecord } from "../../check/judge/record.js";
import { seenFrom } from "../../check/judge/seen.js";
import { rendered } from "../../prometheus/routing/message/observed.js";
import { drillCaveats } from "./caveats.js";
import { dueMessages } from "./due.js";
import type { DrillEvidence } from "./evidence.js";
import { isMatched } from "./match.js";
import { observedTimeline } from "./observed-timeline.js";
import type { Preflight } from "./preflight.js";

export function judgeDrill(preflight: Preflight, evidence: DrillEvidence): Judgement {
  return judge(drillRecord(preflight, evidence), preflight.options.config);
}

function drillRecord(preflight: Preflight, evidence: DrillEvidence): RunRecord {
  const { drillPlan, rules, external, routing, options } = preflight;
  const { start, end, watch, heard } = evidence;
  const duration = end - start;
  const plan = {
    ...drillPlan.plan,
    duration,
    lifted: drillPlan.plan.lifted && Math.min(evidence.lifted, duration),
    disturbances: drillPlan.plan.disturbances.map((one) => ({
      ...one,
      until: Math.min(one.until!, evidence.lifted, duration),
    })),
  };
  const alerts = watch.alerts
    .filter(({ labels }) => isMatched(preflight, labels))
    .map((alert) => ({ ...alert, labels: { ...external, ...alert.labels } }));
  const observed = { alerts, failures: watch.failures };
  const timeline = observedTimeline(observed, heard, rules);
  const isNews = (one: (typeof timeline.notifications)[number]): boolean =>
    !timeline.notifications.some(
      ({ alertIndex, receiver }) => alertIndex === one.alertIndex && receiver === one.receiver,
    );
  const due = observedTimeline(observed, dueMessages(preflight, evidence), rules).notifications.filter(isNews);
  timeline.notifications.push(
    ...rendered(preflight.routing, timeline.alerts, due).map((notification) => ({ ...notification, isInferred: true })),
  );
  const seen = seenFrom(evidence, evidence.outcomes, plan);
  return {
    plan,
    start,
    seen,
    caveats: drillCaveats(preflight, evidence, seen),
    timeline,
    healthyAlerts: [],
    routed: routing !== undefined && options.upTo !== "rule",
    outOfScope: new Set(rules.flatMap(({ inScope }, index) => (inScope ? [] : index))),
  };
}

/** Whether going on could change nothing: every fault has lifted, the alerts are over, and nobody is still owed a notification. */
export function isDecided({ record, checks }: Judgement): boolean {
  const end = record.start + record.plan.duration;
  return checks.every(({ expectation, quietFor, status, cause }) => {
    if (quietFor) return status === "fail";
    if (expectation?.kind !== "told") return true;
    return status === "pass" || (cause !== "unresolved" && end > onsetTime(record) + expectation.within);
  });
}
