import { shapesSelected } from "../../model/metrics/scope.js";
import { type Call, descendants, type Expr } from "../../prometheus/promql/ast.js";
import { constantOf, thresholdsOf } from "../../prometheus/promql/thresholds.js";
import { producersOf } from "../../prometheus/rules/dependencies.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import { bucketsOf } from "../../prometheus/scrape/exposition.js";
import type { Config } from "../../setup/config/config.js";
import type { Flaw } from "./flaw.js";

/** The most that a quantile can be, after any change of unit, and the histogram that makes it so. */
interface Ceiling {
  value: number;
  name: string;
  bucket: number;
}

const KEEP_THE_CEILING = ["min", "max", "avg", "min_over_time", "max_over_time", "avg_over_time", "last_over_time"];

/** Thresholds that no quantile can pass, as it never exceeds the highest finite bound. */
export function bucketFlaws(rule: Rule, ruleSet: RuleSet, config: Config): Flaw[] {
  function ceilingOf(expr: Expr, within: Rule[]): Ceiling | undefined {
    if (expr.kind === "call" && expr.name === "histogram_quantile") return topBucket(expr, within);
    if (expr.kind === "call" && KEEP_THE_CEILING.includes(expr.name)) return ceilingOf(expr.args[0]!, within);
    if (expr.kind === "aggregation" && KEEP_THE_CEILING.includes(expr.op)) return ceilingOf(expr.expr, within);
    if (expr.kind === "subquery") return ceilingOf(expr.expr, within);
    if (expr.kind === "range") return ceilingOf(expr.selector, within);
    if (expr.kind === "selector") {
      const producers = producersOf(ruleSet, expr);
      return highest(
        producers.map((one) => (within.includes(one) ? undefined : ceilingOf(one.expr, [...within, one]))),
      );
    }
    if (expr.kind !== "binary" || (expr.op !== "*" && expr.op !== "/")) return undefined;
    const [right, left] = [constantOf(expr.right), expr.op === "*" ? constantOf(expr.left) : undefined];
    const factor = right ?? left ?? 0;
    const inner = factor > 0 ? ceilingOf(right === undefined ? expr.right : expr.left, within) : undefined;
    return inner && { ...inner, value: expr.op === "*" ? inner.value * factor : inner.value / factor };
  }

  function topBucket({ args: [quantile, buckets] }: Call, within: Rule[]): Ceiling | undefined {
    return constantOf(quantile!)! <= 1 ? highest(boundsIn(buckets!, within)) : undefined;
  }

  function boundsIn(expr: Expr, within: Rule[]): (Ceiling | undefined)[] {
    return descendants(expr).flatMap((part) => {
      if (part.kind !== "selector") return [];
      const producers = producersOf(ruleSet, part).filter((one) => !within.includes(one));
      if (producers.length > 0) return producers.flatMap((one) => boundsIn(one.expr, [...within, one]));
      const tops = shapesSelected(config, part.matchers).map(({ family: { name, buckets } }) => {
        const sampled = config.metrics.sample?.get(name);
        const bucket = Number((sampled ? bucketsOf(sampled) : buckets)?.at(-1));
        return Number.isNaN(bucket) ? undefined : { value: bucket, name, bucket };
      });
      return [highest(tops)];
    });
  }

  return thresholdsOf(rule.expr).flatMap(({ value, op, threshold, from, to }) => {
    const ceiling = op === ">" || op === ">=" ? ceilingOf(value, [rule]) : undefined;
    if (!ceiling || (op === ">" ? threshold < ceiling.value : threshold <= ceiling.value)) return [];
    const orElse = config.metrics.sample ? "" : " If the server has higher buckets, give a `sample`.";
    return {
      at: { from, to },
      message: `this quantile can never be ${op} ${threshold}: the top bucket of ${ceiling.name} is ${ceiling.bucket}`,
      next: `Add higher buckets, or test >= ${ceiling.value}.${orElse}`,
    };
  });
}

/** Unknown if any is. */
function highest(ceilings: (Ceiling | undefined)[]): Ceiling | undefined {
  return ceilings.includes(undefined) ? undefined : ceilings.toSorted((a, b) => b!.value - a!.value)[0];
}
