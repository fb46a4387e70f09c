// The series of one recording, and what the unchanged rules make of them. Mutants share both.
import { type Evaluation, evaluateRules } from "../alerting/rules/evaluate.js";
import type { RuleOptions } from "../alerting/rules/plan.js";
import type { Series } from "../promql/series.js";
import type { Monitoring } from "../run/monitoring.js";
import type { World } from "../run/subject.js";

/** The unchanged rules on one world, at one timing. */
export interface Original {
  series: readonly Series[];
  options: RuleOptions;
  evaluation: Evaluation;
}

/** Measures once for each timing, always with this much `past`. */
export function remembering(world: World, past: Monitoring["past"]): World {
  const known = new Map<string, Series[]>();
  return {
    duration: world.duration,
    series(scraping, { epoch, phase }) {
      const key = `${epoch} ${phase % scraping.intervals.scrape}`;
      if (!known.has(key)) known.set(key, world.series(scraping, { epoch, phase, past }));
      return known.get(key)!;
    },
  };
}

export class Originals {
  readonly #known = new WeakMap<readonly Series[], Map<string, Original>>();

  constructor(readonly monitoring: Monitoring) {}

  on(series: readonly Series[], options: RuleOptions): Original {
    const { ruleSet, only } = this.monitoring;
    const steps = new Set(only.map(({ group }) => group.interval ?? options.interval));
    const key = [...steps].map((step) => options.phase! % step).join();
    const known = this.#known.get(series) ?? new Map<string, Original>();
    this.#known.set(series, known);
    if (!known.has(key))
      known.set(key, { series, options, evaluation: evaluateRules(ruleSet, series, { ...options, only }) });
    return known.get(key)!;
  }
}
