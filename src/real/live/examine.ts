// Judges what a real stack did. Our own evaluation of the same traffic only explains it.

import { chartOf } from "../../check/judge/chart.js";
import type { Judgement } from "../../check/judge/judge.js";
import { seenIn } from "../../check/judge/seen.js";
import type { Examiner, RunExamined } from "../../check/run/examiner.js";
import { type Subject, subjectOf, type World } from "../../check/run/subject.js";
import { measure } from "../../model/metrics/measure.js";
import type { Recording } from "../../model/recording.js";
import type { Series } from "../../prometheus/promql/series.js";
import { movedBy, type Timeline } from "../../prometheus/timeline.js";
import { cutShort, type Recorded } from "../../record/record-all.js";
import type { Config } from "../../setup/config/config.js";
import type { Setup } from "../../setup/scenario/setup.js";
import type { Observation } from "./observe.js";
import { changedNames } from "./team-series.js";

export async function examineObservation(
  { run, recording: model, twin: modelTwin }: Recorded,
  own: Observation,
  twin: Observation,
  config: Config,
  examiner: Examiner,
): Promise<RunExamined> {
  // The real stack watches one server.
  const plan = { ...run.plan, neighbour: undefined };
  const { start } = own;
  const worldOf = ({ exported, start: itsStart }: Observation, recording: Recording): World => ({
    duration: plan.duration,
    series: (_, options) => [
      ...measure(recording, modelTwin, config, options),
      ...[...exported.past, ...exported.scraped].map((series) => movedSeries(series, start - itsStart)),
    ],
  });
  const recording = cutShort(own.recording, plan.duration);
  const modelled = subjectOf(plan, model, modelTwin);
  const moved = changedNames(
    own.exported.scraped,
    twin.exported.scraped,
    start + plan.onset,
    start + (plan.lifted ?? plan.duration),
  );
  const exported = examiner.monitoring.config.metrics.families.slice(config.metrics.families.length);
  const subject: Subject = {
    ...modelled,
    seen: seenIn(recording, plan),
    world: worldOf(own, recording),
    twin: worldOf(twin, twin.recording),
    // On the real clock no two runs are quite alike, so the model says which of its families a fault moves.
    changed: () => [...modelled.changed(config), ...exported.filter(({ name }) => moved.has(name))],
  };
  const { judgement, inquiry } = await examiner.examineObserved(subject, {
    start,
    timeline: until(own.timeline, start + plan.duration),
    twin: twin.timeline.episodes.map((episode) => movedBy(episode, start - twin.start)),
  });
  const doubt = own.doubt ?? (twin.doubt && `in the twin, ${twin.doubt}`) ?? outOfReach(run.setup, config, judgement);
  return {
    run,
    subject: { ...modelled, chart: () => chartOf(recording, plan) },
    examined: { judgement: doubt ? doubted(judgement, doubt) : judgement, inquiry },
  };
}

function movedSeries(series: Series, by: number): Series {
  return { ...series, times: series.times.map((time) => time + by) };
}

/** A run that is its own twin was watched for as long as the longest run that shares the twin. */
function until({ episodes, failures, notifications }: Timeline, end: number): Timeline {
  const by = (time: number | undefined): number | undefined => (time !== undefined && time <= end ? time : undefined);
  return {
    episodes: episodes.map((episode) => ({ ...episode, firedAt: by(episode.firedAt), endedAt: by(episode.endedAt) })),
    failures,
    notifications: notifications.filter(({ at }) => at <= end),
  };
}

/** The team's exporters get the fake over HTTP, with a fixed token at most. */
function outOfReach({ world }: Setup, { exporters }: Config, { status }: Judgement): string | undefined {
  if (exporters.length === 0) return undefined;
  if (world.transport === "stdio") return "your exporters can't be pointed at a server on stdio";
  if (world.oauth && status === "fail") return "it failed, but your exporters had no way to sign in through OAuth";
  return undefined;
}

function doubted({ trial, alerts }: Judgement, message: string): Judgement {
  return { trial, alerts, status: "unknown", rulings: [{ expected: "a sound trial", status: "unknown", message }] };
}
