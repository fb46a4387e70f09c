// One recorded run, as the later stages need it.
import { InputError } from "../../base/problem.js";
import { changedFamilies } from "../../model/metrics/difference.js";
import type { Family } from "../../model/metrics/family.js";
import { type MeasureOptions, measure } from "../../model/metrics/measure.js";
import type { Scraping } from "../../model/metrics/metrics.js";
import type { Recording } from "../../model/recording.js";
import { withLabels } from "../../prometheus/promql/labels.js";
import type { Series } from "../../prometheus/promql/series.js";
import type { Recorded } from "../../record/record-all.js";
import { NEIGHBOUR } from "../../setup/scenario/neighbour.js";
import type { Plan } from "../../setup/scenario/plan.js";
import { type Symptom, symptomOf } from "../judge/blind-spot.js";
import { type Chart, chartOf } from "../judge/chart.js";
import { seenIn } from "../judge/seen.js";
import type { Seen } from "../judge/trial.js";

/** Something that can be scraped. What is worked out from a twin is kept for as long as the object is. */
export interface World {
  duration: number;
  series(scraping: Scraping, options: MeasureOptions): Series[];
}

export interface Subject {
  plan: Plan;
  seen: Seen;
  world: World;
  twin: World;
  changed(scraping: Scraping): Family[];
  symptom(): Symptom;
  chart(): Chart;
}

const twins = new WeakMap<Recording, World>();

export function subjectOf(
  plan: Plan,
  recording: Recording,
  twin: Recording,
  neighbour?: Recorded["neighbour"],
): Subject {
  const worldOf = (one: Recording): World => ({
    duration: one.duration,
    series: (scraping, options) => measure(one, twin, scraping, options),
  });
  if (!twins.has(twin)) twins.set(twin, worldOf(twin));
  // The twin has the neighbour too, so that an alert which the neighbour alone sets off meets no expectation.
  const beside = (world: World): World => (neighbour ? besideNeighbour(world, plan, neighbour) : world);
  const healthy = beside(twins.get(twin)!);
  return {
    plan,
    seen: seenIn(recording, plan),
    world: recording === twin ? healthy : beside(worldOf(recording)),
    twin: healthy,
    changed: (scraping) => changedFamilies(recording, twin, scraping),
    symptom: () => symptomOf(recording, twin),
    chart: () => chartOf(recording, plan),
  };
}

function besideNeighbour(world: World, plan: Plan, { recording, twin }: NonNullable<Recorded["neighbour"]>): World {
  const { labels: names, place } = plan.neighbour!;
  return {
    duration: plan.duration,
    series(scraping, options) {
      const theirs = measure(recording, twin, scraping, options).flatMap((series) => {
        const own = names.filter((name) => Object.hasOwn(series.labels, name)).map((name) => [name, NEIGHBOUR]);
        return own.length > 0 ? { ...series, labels: withLabels(series.labels, Object.fromEntries(own)) } : [];
      });
      if (theirs.length > 0) return [...world.series(scraping, options), ...theirs];
      throw new InputError({
        ...place,
        message: `no metric that the rules read has the label ${names.join(" or ")}, so a second server can't be told apart`,
        next: "Set server_labels in firedrill.yaml.",
      });
    },
  };
}
