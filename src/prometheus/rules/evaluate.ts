import { compareLabels, withLabels } from "../promql/labels.js";
import type { Labels, Series } from "../promql/series.js";
import { Store } from "../promql/store.js";
import type { AlertInterval, RuleFailure } from "../timeline.js";
import { byName } from "./by-name.js";
import type { EvaluatedAlert } from "./evaluated-alert.js";
import type { RuleOptions } from "./plan.js";
import type { Rule, RuleSet } from "./rule-set.js";
import { RuleRun, type RuleView } from "./run.js";

export interface RuleSetResult {
  /** Without those that were over before the start. */
  alerts: AlertInterval[];
  failures: RuleFailure[];
  /** A template has asked for series that its text doesn't show, so any rule and any past may matter to it. */
  hasUnforeseenQuery?: boolean;
  /** The scraped series, the recorded ones and ALERTS. */
  readonly store: Store;
  viewOf(rule: Rule): RuleView;
  /** At its own evaluations: without what a rule that resumes wrote earlier. */
  writtenBy(rule: Rule): Series[];
}

const runs = new WeakMap<RuleSetResult, { series: readonly Series[]; settings: string; run: RuleRun }>();

/**
 * What Prometheus would find from `start` to `end`, had it been running all along. Given the `previous` evaluation of the
 * same series, it evaluates only the rules that differ, and those that read them.
 */
export function evaluateRules(
  ruleSet: RuleSet,
  series: readonly Series[],
  options: RuleOptions,
  previous?: RuleSetResult,
): RuleSetResult {
  const settings = JSON.stringify([ruleSet.major, options.interval, options.externalLabels, options.externalUrl]);
  const last = previous && runs.get(previous);
  const earlier = last?.series === series && last.settings === settings ? last.run : undefined;
  const run = new RuleRun(ruleSet, earlier?.scraped ?? new Store(series), options, earlier);
  const alerts: { rule: Rule; alert: EvaluatedAlert }[] = [];
  for (const rule of run.inTurn())
    for (const alert of run.outcomes.get(rule)!.state.alerts) alerts.push({ rule, alert });
  let store: Store | undefined;
  const evaluation: RuleSetResult = {
    alerts: toAlertIntervals(alerts, options, (rule, alert, firedAt) => run.annotationsOf(rule, alert, firedAt)),
    failures: run.failures(),
    hasUnforeseenQuery: run.hasUnforeseenQuery,
    get store() {
      store ??= run.wholeStore();
      return store;
    },
    viewOf: (rule) => run.viewOf(rule),
    writtenBy: (rule) => run.outcomes.get(rule)!.own.series(),
  };
  runs.set(evaluation, { series, settings, run });
  return evaluation;
}

/** In the order that they began; then by rule and by labels, so that every backend lists them alike. */
export function compareAlerts(a: AlertInterval, b: AlertInterval): number {
  return a.pendingAt - b.pendingAt || a.rule - b.rule || compareLabels(a.labels, b.labels);
}

export function toAlertIntervals<Found extends Omit<EvaluatedAlert, "stretches">>(
  alerts: { rule: Rule; alert: Found }[],
  { start, externalLabels = {} }: RuleOptions,
  annotate: (rule: Rule, alert: Found, firedAt: number) => Labels,
): AlertInterval[] {
  return alerts
    .filter(({ alert }) => alert.endedAt === undefined || alert.endedAt > start)
    .map(({ rule, alert }) => {
      const { labels, pendingAt, firedAt, endedAt } = alert;
      return {
        rule: rule.index,
        name: rule.name,
        labels: byName(withLabels(externalLabels, labels)),
        annotations: firedAt === undefined ? {} : byName(annotate(rule, alert, firedAt)),
        pendingAt,
        ...(firedAt !== undefined && { firedAt }),
        ...(endedAt !== undefined && { endedAt }),
      };
    })
    .sort(compareAlerts);
}
