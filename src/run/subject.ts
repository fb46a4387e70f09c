// One recorded run, as the later stages need it.
import { type Symptom, symptomOf } from "../judge/blind-spot.js";
import { type Chart, chartOf } from "../judge/chart.js";
import { seenIn } from "../judge/seen.js";
import type { Seen } from "../judge/trial.js";
import { changedFamilies } from "../measure/difference.js";
import type { Family } from "../measure/family.js";
import { type MeasureOptions, measure } from "../measure/measure.js";
import type { Scraping } from "../measure/metrics.js";
import type { Recording } from "../monitor/observation.js";
import type { Series } from "../promql/series.js";
import type { Plan } from "../scenario/plan.js";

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

export function subjectOf(plan: Plan, recording: Recording, twin: Recording): Subject {
  const worldOf = (one: Recording): World => ({
    duration: one.duration,
    series: (scraping, options) => measure(one, twin, scraping, options),
  });
  if (!twins.has(twin)) twins.set(twin, worldOf(twin));
  return {
    plan,
    seen: seenIn(recording, plan),
    world: recording === twin ? twins.get(twin)! : worldOf(recording),
    twin: twins.get(twin)!,
    changed: (scraping) => changedFamilies(recording, twin, scraping),
    symptom: () => symptomOf(recording, twin),
    chart: () => chartOf(recording, plan),
  };
}
