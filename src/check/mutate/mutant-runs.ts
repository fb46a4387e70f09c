// Tries mutants on one recorded run after another.

import type { Cache } from "../../base/cache.js";
import { HOUR } from "../../base/duration.js";
import { memo } from "../../base/memo.js";
import { seriesNames, UP } from "../../model/metrics/family.js";
import type { Series } from "../../prometheus/promql/series.js";
import type { RuleOptions } from "../../prometheus/rules/plan.js";
import type { RuleSet } from "../../prometheus/rules/rule-set.js";
import { variantsOf } from "../../setup/config/variants.js";
import type { Judgement } from "../judge/judge.js";
import type { Monitoring } from "../run/monitoring.js";
import type { RecordedRun } from "../run/recorded-run.js";
import { healthyKey } from "../run/recorded-run.js";
import type { SearchSteps } from "../run/sides.js";
import { TimingSearch } from "../run/timing-search.js";
import type { Mutant } from "./mutant.js";
import { screenFor } from "./screen.js";
import { covers, type Original, Originals, type Pasts, SharedSeries } from "./shared-work.js";

/** The shared series go back at most this much further than the original rules need. */
const SPARE_PAST = 6 * HOUR;
/** A healthy run's series are kept for the runs that share it, but not those of all at once. */
const HEALTHY_RUNS_KEPT = 4;

/** One run, with its result under the unchanged rules and routes. */
export interface MutantRun {
  judgement: Judgement;
  /** How many were measured for it, and weren't there already. */
  samples: number;
  /** Whether the mutant touches an alert that met an expectation here, which makes a kill likely. */
  dependsOn(mutant: Mutant): boolean;
  /** Undefined if it would be the same. */
  judgeWith(mutant: Mutant): Promise<Judgement | undefined>;
}

export function mutantRuns(
  original: Monitoring,
  mutants: Mutant[],
  cache: Cache | undefined,
): (recorded: RecordedRun) => Promise<MutantRun> {
  const names = [UP, ...original.config.metrics.families].flatMap(seriesNames);
  const isModest = memo(({ monitoring }: Mutant) => covers(original, monitoring, names, SPARE_PAST));
  const sharing = [original, ...mutants.filter(isModest).map(({ monitoring }) => monitoring)];
  const longestOf = (past: "past" | "resumedPast"): Pasts["past"] => {
    const longest = memo((name: string) => sharing.reduce((most, one) => Math.max(most, one[past](name) ?? 0), 0));
    return (name) => longest(name) || undefined;
  };
  const pasts = { past: longestOf("past"), resumedPast: longestOf("resumedPast") };
  const screenOf = memo((mutant: Mutant) => screenFor(mutant, original));
  const originals = new Originals(original);
  const kept = new Map<object, SharedSeries>();

  return async (recorded) => {
    const key = healthyKey(recorded);
    const shared = { recording: new SharedSeries(pasts), healthy: kept.get(key) ?? new SharedSeries(pasts) };
    kept.delete(key);
    if (kept.set(key, shared.healthy).size > HEALTHY_RUNS_KEPT) kept.delete(kept.keys().next().value!);
    const measure: SearchSteps["measure"] = (run, side, ...how) => shared[side].measure(run, side, ...how);
    const samplesBefore = shared.healthy.samples;
    const tried: Original[] = [];
    const noting = (_: RuleSet, series: readonly Series[], options: RuleOptions): Original["evaluation"] =>
      tried[tried.push(originals.on(series, options)) - 1]!.evaluation;
    const { judgement } = await new TimingSearch(original, { measure, evaluate: noting }, cache).judge(recorded);
    const differs = judgement.record.metricsDiffer;
    const deciding = new Set(judgement.checks.map(({ alerts }) => alerts?.[0]?.rule));
    const expect = recorded.plan.expect.filter(({ kind }) => kind !== "panel");

    const judgeWith = async (mutant: Mutant): Promise<Judgement | undefined> => {
      const { monitoring } = mutant;
      // Work is shared only among runs on one config.
      if (!isModest(mutant) || variantsOf(original.config).length > 0)
        return (await new TimingSearch(monitoring).judge(recorded)).judgement;
      const { mayDiffer, isOnPanel, evaluate } = screenOf(mutant);
      const drawsPanel = expect.length < recorded.plan.expect.length && isOnPanel(recorded.plan);
      if (!drawsPanel && !tried.some(mayDiffer)) return undefined;
      const reusing: typeof noting = (ruleSet, series, options) => {
        const before = originals.on(series, options);
        // Only its alerts are read of a healthy run, unless a panel is drawn from it.
        const isSameHealthyRun =
          recorded.recording !== recorded.healthy && shared.healthy.holds(series) && !drawsPanel && !mayDiffer(before);
        if (ruleSet === original.ruleSet || isSameHealthyRun) return before.evaluation;
        return originals.noted(evaluate(before, options), before);
      };
      const asked = drawsPanel ? recorded : { ...recorded, plan: { ...recorded.plan, expect } };
      return (await new TimingSearch(monitoring, { measure, evaluate: reusing, differs }, cache).judge(asked))
        .judgement;
    };
    return {
      judgement,
      samples: shared.recording.samples + shared.healthy.samples - samplesBefore,
      dependsOn: ({ changed, affected }) =>
        changed.length === 0 ? judgement.alerts.length > 0 : affected.some(({ index }) => deciding.has(index)),
      judgeWith,
    };
  };
}
