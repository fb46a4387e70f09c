// Judges the same recordings again and again, under rules and routes that differ a little.

import type { Cache } from "../../base/cache.js";
import { MINUTE } from "../../base/duration.js";
import { memo } from "../../base/memo.js";
import type { Count } from "../../model/metrics/counts.js";
import { changedFamilies } from "../../model/metrics/difference.js";
import { seriesNames, UP } from "../../model/metrics/family.js";
import type { Series } from "../../prometheus/promql/series.js";
import { evaluateRules, type RuleSetResult } from "../../prometheus/rules/evaluate.js";
import type { Judgement } from "../judge/judge.js";
import { covers, type Pasts, SAMPLES_KEPT, SharedSeries } from "../mutate/shared-work.js";
import { EPOCH } from "../run/calendar.js";
import { keptCounts } from "../run/kept-counts.js";
import type { Monitoring } from "../run/monitoring.js";
import { worstPhases } from "../run/phases.js";
import { healthyKey, type RecordedRun } from "../run/recorded-run.js";
import type { SearchSteps } from "../run/sides.js";
import { TimingSearch } from "../run/timing-search.js";

/** The series go back this much further than the original rules need, which is enough for any new rule. */
const SPARE_PAST = 75 * MINUTE;
/** Past `SAMPLES_KEPT`, only the series of the latest runs are kept. */
const LATEST_KEPT = 8;

export class Trials {
  readonly #names: string[];
  readonly #pasts: Pasts;
  readonly #count: Count | undefined;
  readonly #kept = new Map<object, SharedSeries>();
  readonly #latest = new Map<object, SharedSeries>();
  readonly #evaluations = new WeakMap<readonly Series[], Map<number | undefined, RuleSetResult>>();
  #samples = 0;

  constructor(
    private readonly original: Pick<Monitoring, "config" | keyof Pasts>,
    private readonly cache?: Cache,
  ) {
    this.#count = cache && keptCounts(cache);
    const { families, platform = [] } = original.config.metrics;
    this.#names = [...[UP, ...families].flatMap(seriesNames), ...platform.map(({ labels }) => labels.__name__!)];
    const longer = (past: Pasts["past"]): Pasts["past"] =>
      memo((name) => (this.#names.includes(name) ? (past(name) ?? 0) + SPARE_PAST : past(name)));
    this.#pasts = { past: longer(original.past), resumedPast: longer(original.resumedPast) };
  }

  /** The families whose series differ from the healthy run's. */
  readonly changed = memo(({ recording, healthy }: RecordedRun) =>
    changedFamilies(recording, healthy, this.original.config, this.#count),
  );

  async judge(monitoring: Monitoring, recorded: RecordedRun): Promise<Judgement> {
    return (await this.#searchFor(monitoring).judge(recorded)).judgement;
  }

  /** At the first of the worst timings. */
  seriesOf(recorded: RecordedRun): { series: Series[]; start: number; phase: number } {
    const { config } = this.original;
    const { scrape, evaluation } = worstPhases(recorded.plan.onset, config.intervals)[0]!;
    const series = this.#measure(
      recorded,
      "recording",
      config,
      { epoch: EPOCH, phase: scrape, past: this.#pasts.past },
      false,
    );
    return { series, start: EPOCH, phase: evaluation };
  }

  readonly #searchFor = memo((monitoring: Monitoring): TimingSearch => {
    const isModest = covers(this.#pasts, monitoring, this.#names);
    const shared = isModest && { measure: this.#measure, evaluate: this.#evaluate };
    return new TimingSearch(monitoring, { changed: this.changed, ...shared }, this.cache);
  }, new WeakMap());

  readonly #measure: SearchSteps["measure"] = (run, side, scraping, options, resumes) => {
    const key = side === "healthy" ? healthyKey(run) : run;
    const shared = this.#kept.get(key) ?? this.#latest.get(key) ?? new SharedSeries(this.#pasts);
    const before = shared.samples;
    const series = shared.measure(run, side, scraping, { ...options, count: this.#count }, resumes);
    this.#samples += shared.samples - before;
    if (this.#samples < SAMPLES_KEPT) this.#kept.set(key, shared);
    else if (!this.#kept.has(key)) {
      this.#latest.delete(key);
      if (this.#latest.set(key, shared).size > LATEST_KEPT) this.#latest.delete(this.#latest.keys().next().value!);
    }
    return series;
  };

  /** Only the rules that differ from the last evaluation's are evaluated. */
  readonly #evaluate: SearchSteps["evaluate"] = (ruleSet, series, options) => {
    const known = this.#evaluations.get(series) ?? new Map<number | undefined, RuleSetResult>();
    const evaluation = evaluateRules(ruleSet, series, options, known.get(options.phase));
    this.#evaluations.set(series, known.set(options.phase, evaluation));
    return evaluation;
  };
}
