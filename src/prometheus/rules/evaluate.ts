import { compareLabels, withLabels } from "../promql/labels.js";
import type { Labels, Series } from "../promql/series.js";
import { Store } from "../promql/store.js";
import type { Episode, RuleFailure } from "../timeline.js";
import { byName } from "./by-name.js";
import type { RuleOptions } from "./plan.js";
import type { Rule, RuleSet } from "./rule-set.js";
import { RuleRun, type View } from "./run.js";
import type { Spell } from "./spell.js";

export interface Evaluation {
  /** Without those that were over before the start. */
  episodes: Episode[];
  failures: RuleFailure[];
  /** The scraped series, the recorded ones and ALERTS. */
  readonly store: Store;
  viewOf(rule: Rule): View;
}

const runs = new WeakMap<Evaluation, { series: readonly Series[]; settings: string; run: RuleRun }>();

/**
 * What Prometheus would find from `start` to `end`, had it been running all along. Given the `previous` evaluation of the
 * same series, it evaluates only the rules that differ, and those that read them.
 */
export function evaluateRules(
  ruleSet: RuleSet,
  series: readonly Series[],
  options: RuleOptions,
  previous?: Evaluation,
): Evaluation {
  const settings = JSON.stringify([ruleSet.major, options.interval, options.externalLabels, options.externalUrl]);
  const last = previous && runs.get(previous);
  const earlier = last?.series === series && last.settings === settings ? last.run : undefined;
  const run = new RuleRun(ruleSet, earlier?.scraped ?? new Store(series), options, earlier);
  const spells = run.inTurn().flatMap((rule) => run.outcomes.get(rule)!.state.spells.map((spell) => ({ rule, spell })));
  let store: Store | undefined;
  const evaluation: Evaluation = {
    episodes: episodesOf(spells, options, (rule, spell, firedAt) => run.annotationsOf(rule, spell, firedAt)),
    failures: run.failures(),
    get store() {
      store ??= run.wholeStore();
      return store;
    },
    viewOf: (rule) => run.viewOf(rule),
  };
  runs.set(evaluation, { series, settings, run });
  return evaluation;
}

/** In the order that they began; then by rule and by labels, so that every backend lists them alike. */
export function episodesOf<Found extends Omit<Spell, "stretches">>(
  spells: { rule: Rule; spell: Found }[],
  { start, externalLabels = {} }: RuleOptions,
  annotate: (rule: Rule, spell: Found, firedAt: number) => Labels,
): Episode[] {
  return spells
    .filter(({ spell }) => spell.endedAt === undefined || spell.endedAt > start)
    .sort(
      (a, b) =>
        a.spell.pendingAt - b.spell.pendingAt ||
        a.rule.index - b.rule.index ||
        compareLabels(a.spell.labels, b.spell.labels),
    )
    .map(({ rule, spell }) => {
      const { labels, pendingAt, firedAt, endedAt } = spell;
      return {
        rule: rule.index,
        name: rule.name,
        labels: byName(withLabels(externalLabels, labels)),
        annotations: firedAt === undefined ? {} : byName(annotate(rule, spell, firedAt)),
        pendingAt,
        ...(firedAt !== undefined && { firedAt }),
        ...(endedAt !== undefined && { endedAt }),
      };
    });
}
