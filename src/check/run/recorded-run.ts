// One recorded run, as the later stages need it, and the series that it gives.

import { InputError } from "../../base/problem.js";
import type { MeasureOptions } from "../../model/metrics/measure.js";
import { measure } from "../../model/metrics/measure.js";
import type { Scraping } from "../../model/metrics/metrics.js";
import { withOtherServers } from "../../model/metrics/other-servers.js";
import type { Recording } from "../../model/recording.js";
import { withLabels } from "../../prometheus/promql/labels.js";
import type { Series } from "../../prometheus/promql/series.js";
import { keptWith } from "../../record/origin.js";
import type { Recorded } from "../../record/record-all.js";
import { isNeighbours, NEIGHBOUR } from "../../setup/scenario/neighbour.js";
import type { Plan } from "../../setup/scenario/plan.js";
import type { Seen } from "../judge/record.js";
import { seenIn } from "../judge/seen.js";

/** Plain data. */
export interface RecordedRun<R = Recording> {
  plan: Plan;
  seen: Seen;
  recording: R;
  /** The same set-up with no fault and no change. Runs that share it have the same object. */
  healthy: R;
  neighbour?: { recording: R; healthy: R } | undefined;
  others?: R[] | undefined;
}

export function mapRecordings<A, B>(run: RecordedRun<A>, map: (recording: A) => B): RecordedRun<B> {
  const both = ({ recording, healthy }: { recording: A; healthy: A }) => ({
    recording: map(recording),
    healthy: map(healthy),
  });
  return { ...run, ...both(run), neighbour: run.neighbour && both(run.neighbour), others: run.others?.map(map) };
}

/** The run itself, or its healthy run. */
export type RunSide = "recording" | "healthy";

export function recordedRun({ run: { plan }, recording, healthy, neighbour, others }: Recorded): RecordedRun {
  const seen = keptWith([recording], ["seen", plan], () => seenIn(recording, plan));
  return { plan, seen, recording, healthy, neighbour, others };
}

/** The same for all runs whose healthy series are the same. */
export function healthyKey(run: RecordedRun): object {
  return run.neighbour ?? run.healthy;
}

export function sideDuration(run: RecordedRun, side: RunSide): number {
  return run.neighbour ? run.plan.duration : run[side].duration;
}

/** All the series that the rules read. */
export function measureRun(run: RecordedRun, side: RunSide, scraping: Scraping, options: MeasureOptions): Series[] {
  const series = measureSome(run, side, scraping, options);
  if (!run.neighbour || series.some(({ labels }) => isNeighbours(labels, run.plan))) return series;
  const { labels: names, place } = run.plan.neighbour!;
  throw new InputError({
    ...place,
    message: `no metric that the rules read has the label ${names.join(" or ")}, so a second server can't be told apart`,
    next: "Set server_labels in firedrill.yaml.",
  });
}

/** The healthy run has the neighbour too, so that an alert which the neighbour alone sets off meets no expectation. */
export function measureSome(run: RecordedRun, side: RunSide, scraping: Scraping, options: MeasureOptions): Series[] {
  const alone = measure(run[side], run.healthy, scraping, options);
  const ours = withOtherServers(alone, run.others ?? [], scraping, options, sideDuration(run, side));
  if (!run.neighbour) return ours;
  const names = run.plan.neighbour!.labels;
  const theirs = measure(run.neighbour.recording, run.neighbour.healthy, scraping, options).flatMap((series) => {
    const own = names.filter((name) => Object.hasOwn(series.labels, name)).map((name) => [name, NEIGHBOUR]);
    return own.length > 0 ? { ...series, labels: withLabels(series.labels, Object.fromEntries(own)) } : [];
  });
  return [...ours, ...theirs];
}
