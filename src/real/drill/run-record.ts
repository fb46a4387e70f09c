// What a drill observed, as the record that the judge takes.

import { onsetTime } from "../../check/judge/alerts.js";
import { type Judgement, judge } from "../../check/judge/judge.js";
import type { RunRecord } from "../../check/judge/record.js";
import { seenFrom } from "../../check/judge/seen.js";
import { drillCaveats } from "./caveats.js";
import { dueMessages } from "./due.js";
import type { Evidence } from "./evidence.js";
import { isMatched } from "./match.js";
import { observedTimeline } from "./observed-timeline.js";
import type { Survey } from "./survey.js";

export function judgeDrill(survey: Survey, evidence: Evidence): Judgement {
  return judge(drillRecord(survey, evidence), survey.options.config);
}

function drillRecord(survey: Survey, evidence: Evidence): RunRecord {
  const { script, rules, external, routing, options } = survey;
  const { start, end, watch, heard } = evidence;
  const duration = end - start;
  const plan = {
    ...script.plan,
    duration,
    lifted: script.plan.lifted && Math.min(script.plan.lifted, duration),
    disturbances: script.plan.disturbances.map((one) => ({ ...one, until: Math.min(one.until!, duration) })),
  };
  const spells = watch.spells
    .filter(({ labels }) => isMatched(survey, labels))
    .map((spell) => ({ ...spell, labels: { ...external, ...spell.labels } }));
  const observed = { spells, failures: watch.failures };
  const timeline = observedTimeline(observed, heard, rules);
  const isNews = (one: (typeof timeline.notifications)[number]): boolean =>
    !timeline.notifications.some(({ episode, receiver }) => episode === one.episode && receiver === one.receiver);
  const due = observedTimeline(observed, dueMessages(survey, evidence), rules).notifications.filter(isNews);
  timeline.notifications.push(...due.map((notification) => ({ ...notification, isInferred: true })));
  const seen = seenFrom(evidence, evidence.outcomes, plan);
  return {
    plan,
    start,
    seen,
    caveats: drillCaveats(survey, evidence, seen),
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
