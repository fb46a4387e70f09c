// A native histogram is stored under its family's bare name. We make only the classic _bucket, _count and _sum series.

import { memo } from "../../base/memo.js";
import type { Scraping } from "../../model/metrics/metrics.js";
import { shapesSelected } from "../../model/metrics/scope.js";
import { children, type Expr, type Selector } from "../../prometheus/promql/ast.js";
import { matcher } from "../../prometheus/promql/matchers.js";
import { findProducers, scrapedSelectors } from "../../prometheus/rules/dependencies.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";

export interface NativeRead {
  selector: Selector;
  /** The rule whose expression holds it. */
  rule: Rule;
  /** An `or` puts the classic form of the same histogram beside it. */
  hasFallback: boolean;
}

/** Whether a selector has the name of one of the target's histograms. Mutants and edits share most selectors. */
const bareFor = memo(
  (scraping: Scraping) =>
    memo(({ name, matchers }: Selector): boolean => {
      const others = matchers.filter((one) => one.name !== "__name__");
      return (
        name !== undefined &&
        shapesSelected(scraping, [matcher("__name__", "=", `${name}_bucket`), ...others]).length > 0
      );
    }, new WeakMap()),
  new WeakMap(),
);

/** The histograms of our target that an alert reads as native ones, directly or through recording rules. */
export function nativeReads(alert: Rule, ruleSet: RuleSet, scraping: Scraping): NativeRead[] {
  const isBare = bareFor(scraping);
  if (!scrapedSelectors(ruleSet, alert).some(({ selector }) => isBare(selector))) return [];

  /** Every scraped selector below. `path` leads from the alert to the rule that holds `expr`. */
  function reads(expr: Expr, path: Rule[], asHistogram: boolean): (NativeRead & { asHistogram: boolean })[] {
    if (expr.kind === "selector") {
      const producers = findProducers(ruleSet, expr);
      if (producers.length === 0) return [{ selector: expr, rule: path.at(-1)!, hasFallback: false, asHistogram }];
      return producers
        .filter((one) => one.kind === "record" && !path.includes(one))
        .flatMap((one) => reads(one.expr, [...path, one], asHistogram));
    }
    const inFunction = asHistogram || (expr.kind === "call" && expr.name.startsWith("histogram_"));
    const sides = children(expr).map((child) => reads(child, path, inFunction));
    if (expr.kind !== "binary" || expr.op !== "or") return sides.flat();
    return sides.flatMap((side, i) => {
      const classic = sides[1 - i]!.map(({ selector }) => /^(.*)_(bucket|count|sum)$/.exec(selector.name ?? "")?.[1]);
      return side.map((read) => (classic.includes(read.selector.name) ? { ...read, hasFallback: true } : read));
    });
  }
  return reads(alert.expr, [alert], false).filter(({ selector, asHistogram }) => asHistogram && isBare(selector));
}
