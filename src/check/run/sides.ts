// Measures a run and its healthy run at one timing, and evaluates the rules on each.

import type { Cache } from "../../base/cache.js";
import { memo, remember } from "../../base/memo.js";
import type { Count } from "../../model/metrics/counts.js";
import { changedFamilies } from "../../model/metrics/difference.js";
import type { Family } from "../../model/metrics/family.js";
import type { MeasureOptions } from "../../model/metrics/measure.js";
import type { Scraping } from "../../model/metrics/metrics.js";
import type { Series } from "../../prometheus/promql/series.js";
import { evaluateRules, type RuleSetResult } from "../../prometheus/rules/evaluate.js";
import type { RuleOptions } from "../../prometheus/rules/plan.js";
import type { RuleSet } from "../../prometheus/rules/rule-set.js";
import type { Timeline } from "../../prometheus/timeline.js";
import { asSent } from "./alert-relabelling.js";
import { KeptAlerts } from "./kept-alerts.js";
import { keptCounts } from "./kept-counts.js";
import { keptPanels } from "./kept-panels.js";
import { type Monitoring, ruleOptions } from "./monitoring.js";
import type { Phase } from "./phases.js";
import { healthyKey, measureRun, type RecordedRun, type RunSide, sideDuration } from "./recorded-run.js";

export type RuleOutput = Pick<Timeline, "alerts" | "failures">;

/** The steps of the search that a caller can replace: to share work, or to ask a real program. */
export interface SearchSteps {
  /** With `resumes`, the rules need only the monitoring's `resumedPast`. */
  measure(run: RecordedRun, side: RunSide, scraping: Scraping, options: MeasureOptions, resumes: boolean): Series[];
  /** The families whose series differ from the healthy run's. */
  changed(run: RecordedRun, scraping: Scraping, count?: Count): Family[];
  /** Whether there are any, where that is known. */
  differs?: boolean | undefined;
  evaluate(ruleSet: RuleSet, series: readonly Series[], options: RuleOptions): RuleSetResult;
  /** Has the last word on which alerts fire. Explanations and panels always come from `evaluate`. */
  alerts?(ruleSet: RuleSet, series: Series[], options: RuleOptions): Promise<RuleOutput>;
}

const OWN_STEPS: SearchSteps = {
  measure: measureRun,
  changed: ({ recording, healthy }, scraping, count) => changedFamilies(recording, healthy, scraping, count),
  evaluate: evaluateRules,
};

interface Evaluated extends RuleOutput {
  evaluation: RuleSetResult;
}

export class Sides {
  /** With a cache, its panels are kept there. */
  readonly monitoring: Monitoring;
  readonly #steps: SearchSteps;
  readonly #kept: KeptAlerts | undefined;
  readonly #count: Count | undefined;
  readonly #healthy = memo((_: object) => new Map<string, Promise<Evaluated>>(), new WeakMap());

  constructor(monitoring: Monitoring, steps: Partial<SearchSteps>, cache: Cache | undefined) {
    this.monitoring = monitoring;
    if (cache && Object.values(steps).every((step) => !step)) {
      this.#kept = new KeptAlerts(monitoring, cache);
      this.monitoring = { ...monitoring, panels: keptPanels(monitoring.panels, this.#kept, cache) };
    }
    this.#count = cache && keptCounts(cache);
    this.#steps = { ...OWN_STEPS, ...steps };
  }

  changedIn(recorded: RecordedRun): Family[] {
    return this.#steps.changed(recorded, this.monitoring.config, this.#count);
  }

  async at(recorded: RecordedRun, phase: Phase, start: number): Promise<{ own: Evaluated; healthy: Evaluated }> {
    const healthy = await this.#healthyAt(recorded, phase, start);
    if (recorded.recording === recorded.healthy) return { own: healthy, healthy };
    return { own: await this.#evaluate(recorded, "recording", phase, start, healthy.evaluation), healthy };
  }

  #healthyAt(recorded: RecordedRun, phase: Phase, start: number): Promise<Evaluated> {
    const { config, only } = this.monitoring;
    const steps = new Set(only.map(({ group }) => group.interval ?? config.intervals.evaluation));
    const key = [
      start,
      phase.uptime,
      phase.scrape % config.intervals.scrape,
      ...[...steps].map((step) => phase.evaluation % step),
    ].join();
    return remember(this.#healthy(healthyKey(recorded)), key, () => this.#evaluate(recorded, "healthy", phase, start));
  }

  /** A real program is given the whole past. So are rules that failed in it, and a run that begins disturbed. */
  #mayResume({ plan, others = [] }: RecordedRun, healthy: RuleSetResult): boolean {
    // The series of a config's other servers depend on how long a run is.
    const isSamePast = others.length === 0 && plan.disturbances.every(({ at }) => at > 0);
    return isSamePast && healthy.failures.length === 0 && !this.#steps.alerts;
  }

  async #evaluate(
    recorded: RecordedRun,
    side: RunSide,
    phase: Phase,
    start: number,
    healthy?: RuleSetResult,
  ): Promise<Evaluated> {
    const { config, ruleSet } = this.monitoring;
    const resumes = healthy !== undefined && this.#mayResume(recorded, healthy);
    const past = resumes ? this.monitoring.resumedPast : this.monitoring.past;
    const scrape = phase.scrape % config.intervals.scrape;
    const measuring = { epoch: start, phase: scrape, uptime: phase.uptime, past, count: this.#count };
    const options = ruleOptions(this.monitoring, start, sideDuration(recorded, side), phase.evaluation);
    if (resumes) Object.assign(options, { resumes, resumesFrom: healthy });
    const series = this.#kept ? [] : this.#steps.measure(recorded, side, config, measuring, resumes);
    const evaluation =
      this.#kept?.evaluate(recorded, side, measuring, options) ?? this.#steps.evaluate(ruleSet, series, options);
    // How far back such a query reads was not known, so it gets all the past that there is.
    if (resumes && evaluation.hasUnforeseenQuery) return this.#evaluate(recorded, side, phase, start);
    const { alerts, failures } = (await this.#steps.alerts?.(ruleSet, series, options)) ?? evaluation;
    return { alerts: alerts.map((alert) => asSent(alert, config)), failures, evaluation };
  }
}
