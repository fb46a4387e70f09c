import { shapesSelected } from "../../model/metrics/scope.js";
import type { Expr, Selector } from "../../prometheus/promql/ast.js";
import type { Histograms } from "../../prometheus/promql/limits.js";
import { blockingCeiling } from "../../prometheus/promql/limits.js";
import { findThresholds } from "../../prometheus/promql/thresholds.js";
import type { GraphRule } from "../../prometheus/rules/dependencies.js";
import { findProducers, scrapedSelectors } from "../../prometheus/rules/dependencies.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import { sampledBuckets } from "../../prometheus/scrape/exposition.js";
import type { Config } from "../../setup/config/config.js";
import type { ExprProblem } from "./problem.js";

/** Thresholds that no quantile can pass, with the buckets that are sampled or declared. */
export function bucketProblems(rule: Rule, ruleSet: RuleSet, config: Config): ExprProblem[] {
  const recordedBy = (selector: Selector): Expr[] => findProducers(ruleSet, selector).map(({ expr }) => expr);
  const topBuckets = (buckets: Expr): ReturnType<Histograms["topBuckets"]> =>
    scrapedSelectors<GraphRule>(ruleSet, { ...rule, expr: buckets }).flatMap(({ selector }) => {
      const tops = shapesSelected(config, selector.matchers).map(({ family: { name, buckets } }) => {
        const sampled = config.metrics.sample?.get(name);
        const bound = Number((sampled ? sampledBuckets(sampled) : buckets)?.at(-1));
        return Number.isNaN(bound) ? undefined : { bound, metric: name };
      });
      return tops.length > 0 ? tops : [undefined];
    });
  return findThresholds(rule.expr).flatMap((at) => {
    const ceiling = blockingCeiling(at, { topBuckets, recordedBy });
    return ceiling ? { kind: "top_bucket", at, op: at.op, threshold: at.threshold, ceiling } : [];
  });
}
