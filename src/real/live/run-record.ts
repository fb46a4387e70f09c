// Judges what a real stack did. Our own evaluation of the same traffic only draws its panels and explains it.

import type { Caveat } from "../../check/judge/caveat.js";
import { judge } from "../../check/judge/judge.js";
import { seenIn } from "../../check/judge/seen.js";
import { firedRules } from "../../check/result/rule-states.js";
import { ruleOptions } from "../../check/run/monitoring.js";
import type { PreparedRuns } from "../../check/run/prepare.js";
import { runRecord } from "../../check/run/run-record.js";
import type { JudgedRun } from "../../check/run/timing-search.js";
import { untriedVariantCaveats } from "../../check/run/variants.js";
import { changedFamilies } from "../../model/metrics/difference.js";
import { measure } from "../../model/metrics/measure.js";
import type { Recording } from "../../model/recording.js";
import type { Series } from "../../prometheus/promql/series.js";
import type { RuleSetResult } from "../../prometheus/rules/evaluate.js";
import { evaluateRules } from "../../prometheus/rules/evaluate.js";
import { movedBy, type Timeline } from "../../prometheus/timeline.js";
import { cutShort } from "../../record/cut-short.js";
import type { Recorded } from "../../record/record-all.js";
import type { Config } from "../../setup/config/config.js";
import { variantsOf } from "../../setup/config/variants.js";
import type { Setup } from "../../setup/scenario/setup.js";
import type { Observation } from "./observe.js";
import { changedNames } from "./team-series.js";
import { unservedCaveats } from "./unserved.js";

export function judgeObservation(
  model: Recorded,
  own: Observation,
  healthy: Observation,
  prepared: PreparedRuns,
): JudgedRun {
  const { config, monitoring } = prepared;
  // The real stack watches one server.
  const plan = { ...model.run.plan, neighbour: undefined };
  const { start } = own;
  const recording = cutShort(own.recording, plan.duration);
  const evaluated = ({ exported, start: itsStart }: Observation, traffic: Recording): RuleSetResult => {
    const series = [
      ...measure(traffic, model.healthy, config, { epoch: start, phase: 0, past: monitoring.past }),
      ...[...exported.past, ...exported.scraped].map((one) => movedSeries(one, start - itsStart)),
    ];
    return evaluateRules(monitoring.ruleSet, series, ruleOptions(monitoring, start, plan.duration));
  };
  const evaluations = { recording: evaluated(own, recording), healthy: evaluated(healthy, healthy.recording) };
  const lifted = start + (plan.lifted ?? plan.duration);
  const moved = changedNames(own.exported.scraped, healthy.exported.scraped, start + plan.onset, lifted);
  const exported = monitoring.config.metrics.families.slice(config.metrics.families.length);
  // On the real clock no two runs are quite alike, so the model says which of its families a fault moves.
  const changed = [
    ...changedFamilies(model.recording, model.healthy, config),
    ...exported.filter(({ name }) => moved.has(name)),
  ];
  const happened = {
    start,
    timeline: until(own.timeline, start + plan.duration),
    healthyAlerts: healthy.timeline.alerts.map((alert) => movedBy(alert, start - healthy.start)),
    caveats: [
      ...liveCaveats(own, healthy, model.run.setup, config),
      ...unservedCaveats(monitoring),
      ...untriedVariantCaveats(variantsOf(config)),
    ],
  };
  const modelled = { plan, seen: seenIn(recording, plan), recording: model.recording, healthy: model.healthy };
  const judgement = judge(
    runRecord(modelled, happened, evaluations, () => changed.length > 0, monitoring),
    config,
  );
  const recorded = { ...modelled, recording: { ...model.recording, events: recording.events } };
  return {
    judgement,
    evaluation: evaluations.recording,
    recorded,
    changed: () => changed,
    rules: firedRules([judgement]),
  };
}

function movedSeries(series: Series, by: number): Series {
  return { ...series, times: series.times.map((time) => time + by) };
}

/** A run that is its own healthy run was watched for as long as the longest run that shares the healthy run. */
function until({ alerts, failures, notifications }: Timeline, end: number): Timeline {
  const by = (time: number | undefined): number | undefined => (time !== undefined && time <= end ? time : undefined);
  return {
    alerts: alerts.map((alert) => ({ ...alert, firedAt: by(alert.firedAt), endedAt: by(alert.endedAt) })),
    failures,
    notifications: notifications.filter(({ at }) => at <= end),
  };
}

function liveCaveats(own: Observation, healthy: Observation, { world }: Setup, { exporters }: Config): Caveat[] {
  const caveats: Caveat[] = [];
  if (own.failure) caveats.push({ about: "run", reason: own.failure });
  if (healthy.failure) caveats.push({ about: "run", reason: { ...healthy.failure, inHealthyRun: true } });
  if (exporters.length === 0) return caveats;
  // The team's exporters get the fake over HTTP, with a fixed token at most.
  if (world.transport === "stdio") caveats.push({ about: "run", reason: { kind: "exporters_need_http" } });
  if (world.oauth) caveats.push({ about: "failure", reason: { kind: "exporters_cannot_sign_in" } });
  return caveats;
}
