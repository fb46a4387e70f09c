// Tries mutants on one recorded run after another.

import { HOUR } from "../../base/duration.js";
import { seriesNames, UP } from "../../model/metrics/family.js";
import { memo } from "../../prometheus/promql/memo.js";
import type { Series } from "../../prometheus/promql/series.js";
import { evaluateRules } from "../../prometheus/rules/evaluate.js";
import type { RuleOptions } from "../../prometheus/rules/plan.js";
import type { RuleSet } from "../../prometheus/rules/rule-set.js";
import type { Judgement } from "../judge/judge.js";
import { resultOf, type ScenarioResult } from "../judge/result.js";
import { Examiner } from "../run/examiner.js";
import type { Monitoring } from "../run/monitoring.js";
import type { Subject, World } from "../run/subject.js";
import type { Mutant } from "./mutant.js";
import { screenFor } from "./screen.js";
import { type Original, Originals, Stage } from "./stage.js";

/** The shared series go back at most this much further than the original rules need. */
const SPARE_PAST = 6 * HOUR;
/** A twin's series are kept for the runs that share it, but not those of every twin at once. */
const TWINS_KEPT = 4;

/** One run, with its result under the unchanged rules and routes. */
export interface Trial {
  result: ScenarioResult;
  /** Whether the mutant touches an alert that met an expectation here, which makes a kill likely. */
  dependsOn(mutant: Mutant): boolean;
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
  const twins = new Map<World, Stage>();

  return async (subject) => {
    const twin = twins.get(subject.twin) ?? new Stage(subject.twin, past);
    twins.delete(subject.twin);
    if (twins.set(subject.twin, twin).size > TWINS_KEPT) twins.delete(twins.keys().next().value!);
    const world = subject.world === subject.twin ? twin : new Stage(subject.world, past);
    let families: ReturnType<Subject["changed"]> | undefined;
    const shared: Subject = { ...subject, world, twin, changed: (config) => (families ??= subject.changed(config)) };

    const tried: Original[] = [];
    const noting = (_: RuleSet, series: readonly Series[], options: RuleOptions): Original["evaluation"] =>
      tried[tried.push(originals.on(series, options)) - 1]!.evaluation;
    const { judgement } = await new Examiner(original, undefined, noting).examine(shared);
    const deciding = new Set(judgement.rulings.map(({ episodes }) => episodes?.[0]?.rule));
    const expect = subject.plan.expect.filter(({ kind }) => kind !== "panel");
    const hasPanel = expect.length < subject.plan.expect.length;

    const judgementWith = async (mutant: Mutant): Promise<Judgement | undefined> => {
      const { monitoring } = mutant;
      if (!isModest(mutant)) return (await new Examiner(monitoring).examine(subject)).judgement;
      const { mayDiffer, isOnPanel } = screenOf(mutant);
      const drawsPanel = hasPanel && isOnPanel;
      if (!drawsPanel && !tried.some(mayDiffer)) return undefined;
      const reusing: typeof noting = (ruleSet, series, options) => {
        const before = originals.on(series, options);
        // Only its alerts are read of a twin, unless a panel is drawn from it.
        const isSameTwin = world !== twin && twin.holds(series) && !drawsPanel && !mayDiffer(before);
        if (ruleSet === original.ruleSet || isSameTwin) return before.evaluation;
        return evaluateRules(ruleSet, series, options, before.evaluation);
      };
      const asked = drawsPanel ? shared : { ...shared, plan: { ...subject.plan, expect } };
      return (await new Examiner(monitoring, undefined, reusing).examine(asked)).judgement;
    };
    return {
      result: resultOf(judgement),
      dependsOn: ({ changed, affected }) =>
        changed.length === 0 ? judgement.alerts.length > 0 : affected.some(({ index }) => deciding.has(index)),
      resultWith: (mutant) => judgementWith(mutant).then((found) => found && resultOf(found)),
    };
  };
}
