// Tries mutants on one recorded run after another.
import { evaluateRules } from "../alerting/rules/evaluate.js";
import type { RuleOptions } from "../alerting/rules/plan.js";
import type { RuleSet } from "../alerting/rules/rule-set.js";
import { HOUR } from "../input/duration.js";
import { resultOf, type ScenarioResult } from "../judge/result.js";
import { seriesNames, UP } from "../measure/family.js";
import { memo } from "../promql/memo.js";
import type { Series } from "../promql/series.js";
import { Examiner } from "../run/examiner.js";
import type { Monitoring } from "../run/monitoring.js";
import type { Subject, World } from "../run/subject.js";
import type { Mutant } from "./mutant.js";
import { screenFor } from "./screen.js";
import { type Original, Originals, remembering } from "./stage.js";

/** The shared series go back at most this much further than the original rules need. */
const SPARE_PAST = 6 * HOUR;
/** A twin's series are kept for the runs that share it, but not those of every twin at once. */
const TWINS_KEPT = 4;

/** One run, with its result under the unchanged rules and routes. */
export interface Trial {
  result: ScenarioResult;
  /** Whether a rule that the mutant affects fired in it, which makes a kill likely. */
  stirs(mutant: Mutant): boolean;
  /** Undefined if it would be the same. */
  resultWith(mutant: Mutant): Promise<ScenarioResult | undefined>;
}

export function trialsOf(original: Monitoring, mutants: Mutant[]): (subject: Subject) => Promise<Trial> {
  const names = [UP, ...original.config.metrics.families].flatMap(seriesNames);
  const isModest = memo(({ monitoring }: Mutant) =>
    names.every((name) => (monitoring.past(name) ?? 0) <= (original.past(name) ?? 0) + SPARE_PAST),
  );
  const sharing = [original, ...mutants.filter(isModest).map(({ monitoring }) => monitoring)];
  const longest = memo((name: string) => sharing.reduce((most, { past }) => Math.max(most, past(name) ?? 0), 0));
  const past = (name: string): number | undefined => longest(name) || undefined;
  const screenOf = memo((mutant: Mutant) => screenFor(mutant, original));
  const originals = new Originals(original);
  const twins = new Map<World, World>();

  return async (subject) => {
    const twin = twins.get(subject.twin) ?? remembering(subject.twin, past);
    twins.delete(subject.twin);
    if (twins.set(subject.twin, twin).size > TWINS_KEPT) twins.delete(twins.keys().next().value!);
    const world = subject.world === subject.twin ? twin : remembering(subject.world, past);
    let families: ReturnType<Subject["changed"]> | undefined;
    const shared: Subject = { ...subject, world, twin, changed: (config) => (families ??= subject.changed(config)) };

    const tried: Original[] = [];
    const noting = (_: RuleSet, series: readonly Series[], options: RuleOptions): Original["evaluation"] =>
      tried[tried.push(originals.on(series, options)) - 1]!.evaluation;
    const reusing: typeof noting = (ruleSet, series, options) => {
      const { evaluation } = originals.on(series, options);
      return ruleSet === original.ruleSet ? evaluation : evaluateRules(ruleSet, series, options, evaluation);
    };
    const { judgement } = await new Examiner(original, undefined, noting).examine(shared);
    const fired = new Set(judgement.alerts.map(({ episode }) => episode.rule));
    return {
      result: resultOf(judgement),
      stirs: ({ changed, affected }) =>
        changed.length === 0 ? fired.size > 0 : affected.some(({ index }) => fired.has(index)),
      async resultWith(mutant) {
        if (isModest(mutant) && !screenOf(mutant)(subject.plan, tried)) return undefined;
        const examiner = new Examiner(mutant.monitoring, undefined, isModest(mutant) ? reusing : undefined);
        return resultOf((await examiner.examine(isModest(mutant) ? shared : subject)).judgement);
      },
    };
  };
}
