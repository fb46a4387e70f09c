// The series of one recording, and what the unchanged rules make of them. Mutants share both.

import type { MeasureOptions } from "../../model/metrics/measure.js";
import type { Scraping } from "../../model/metrics/metrics.js";
import type { Series } from "../../prometheus/promql/series.js";
import { evaluateRules, type RuleSetResult } from "../../prometheus/rules/evaluate.js";
import type { RuleOptions } from "../../prometheus/rules/plan.js";
import type { Monitoring } from "../run/monitoring.js";
import type { RecordedRun, RunSide } from "../run/recorded-run.js";
import { measureRun } from "../run/recorded-run.js";

/** The unchanged rules on one world, at one timing. */
export interface Original {
  series: readonly Series[];
  options: RuleOptions;
  evaluation: RuleSetResult;
}

/** The series of one side of a run, measured once for each timing, always with this much `past`. */
export class SharedSeries {
  readonly #known = new Map<string, Series[]>();
  /** How many it holds. */
  samples = 0;

  constructor(private readonly past: Monitoring["past"]) {}

  measure(run: RecordedRun, side: RunSide, scraping: Scraping, { epoch, phase }: MeasureOptions): Series[] {
    const key = `${epoch} ${phase % scraping.intervals.scrape}`;
    if (!this.#known.has(key)) {
      const series = measureRun(run, side, scraping, { epoch, phase, past: this.past });
      this.#known.set(key, series);
      this.samples += series.reduce((sum, { values }) => sum + values.length, 0);
    }
    return this.#known.get(key)!;
  }

  holds(series: readonly Series[]): boolean {
    return [...this.#known.values()].some((known) => known === series);
  }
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
