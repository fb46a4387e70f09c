import { formatSeries, labelKey } from "../promql/labels.js";
import type { Series } from "../promql/series.js";
import type { Store } from "../promql/store.js";
import type { RuleFailure } from "../timeline.js";
import { firstClash } from "./output-series.js";
import { type RuleOptions, turnOrder } from "./plan.js";
import type { Rule } from "./rule-set.js";

export interface RuleOutput {
  rule: Rule;
  series: readonly Series[];
  failure?: Omit<RuleFailure, "rule">;
}

/**
 * Each rule's first failure. Besides its own, a rule fails when it writes a sample where one that runs in the same
 * instant has put another value, or a unit test's input has. `results` are in the order that the rules run.
 */
export function firstRuleFailures(results: RuleOutput[], options: RuleOptions, scraped: Store): RuleFailure[] {
  const writers = new Map<string, { rule: Rule; series: Series }[]>();
  return results.flatMap(({ rule, series: written, failure }) => {
    let first = failure;
    for (const series of written) {
      const before = writers.get(labelKey(series.labels)) ?? [];
      const rivals = before.filter((other) => turnOrder(other.rule, rule, options) < 0).map((other) => other.series);
      writers.set(labelKey(series.labels), [...before, { rule, series }]);
      for (const rival of [options.lockstep && scraped.get(series.labels), ...rivals]) {
        const at = rival && firstClash(rival, series);
        if (at === undefined || (first && first.at <= at)) continue;
        first = {
          at,
          message: `duplicate sample for timestamp: ${formatSeries(series.labels)} already has another value`,
        };
      }
    }
    return first ? [{ rule: rule.index, ...first }] : [];
  });
}
