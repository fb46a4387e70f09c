// The series of one recording, and what the unchanged rules make of them. Mutants share both.

import { memo, remember } from "../../base/memo.js";
import type { Series } from "../../prometheus/promql/series.js";
import { evaluateRules, type RuleSetResult } from "../../prometheus/rules/evaluate.js";
import type { RuleOptions } from "../../prometheus/rules/plan.js";
import type { Monitoring } from "../run/monitoring.js";
import { measureRun } from "../run/recorded-run.js";
import type { SearchSteps } from "../run/sides.js";

/** Series are kept for later use up to this many samples in all. */
export const SAMPLES_KEPT = 30e6;

/** The unchanged rules on one world, at one timing. */
export interface Original {
  series: readonly Series[];
  options: RuleOptions;
  evaluation: RuleSetResult;
  /** The one that its rules resumed from. */
  healthy: Original | undefined;
}

export type Pasts = Pick<Monitoring, "past" | "resumedPast">;

/** Whether the series of these names go back far enough for other rules, if they are measured with `spare` more. */
export function covers(measured: Pasts, needed: Pasts, names: string[], spare = 0): boolean {
  return (["past", "resumedPast"] as const).every((past) =>
    names.every((name) => (needed[past](name) ?? 0) <= (measured[past](name) ?? 0) + spare),
  );
}

/** The series of one side of a run, measured once for each timing, always with these `pasts`. */
export class SharedSeries {
  readonly #known = new Map<string, Series[]>();
  /** How many it holds. */
  samples = 0;

  constructor(private readonly pasts: Pasts) {}

  measure(
    ...[run, side, scraping, { epoch, phase, uptime, count }, resumes]: Parameters<SearchSteps["measure"]>
  ): Series[] {
    const key = `${epoch} ${phase % scraping.intervals.scrape} ${uptime} ${resumes}`;
    return remember(this.#known, key, () => {
      const { past, resumedPast } = this.pasts;
      const options = { epoch, phase, uptime, past: resumes ? resumedPast : past, count };
      const series = measureRun(run, side, scraping, options);
      this.samples += series.reduce((sum, { values }) => sum + values.length, 0);
      return series;
    });
  }

  holds(series: readonly Series[]): boolean {
    return [...this.#known.values()].some((known) => known === series);
  }
}

export class Originals {
  readonly #known = memo((_: readonly Series[]) => new Map<string, Original>(), new WeakMap());
  readonly #byEvaluation = new WeakMap<object, Original>();

  constructor(readonly monitoring: Monitoring) {}

  /** Notes that this is what some rules made of the original's series, as a run may resume from it. */
  noted(evaluation: RuleSetResult, original: Original): RuleSetResult {
    this.#byEvaluation.set(evaluation, original);
    return evaluation;
  }

  on(series: readonly Series[], asked: RuleOptions): Original {
    const { ruleSet, only } = this.monitoring;
    const steps = new Set(only.map(({ group }) => group.interval ?? asked.interval));
    const key = [...steps].map((step) => asked.phase! % step).join();
    return remember(this.#known(series), key, () => {
      const healthy = asked.resumesFrom && this.#byEvaluation.get(asked.resumesFrom);
      const options = { ...asked, only, resumesFrom: healthy?.evaluation };
      const original = { series, options, healthy, evaluation: evaluateRules(ruleSet, series, options) };
      this.noted(original.evaluation, original);
      return original;
    });
  }
}
