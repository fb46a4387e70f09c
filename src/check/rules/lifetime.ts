import { shapesSelected } from "../../model/metrics/scope.js";
import { children, descendants, type Expr, isRange, type Selector } from "../../prometheus/promql/ast.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import type { Config } from "../../setup/config/config.js";
import type { ExprProblem } from "./problem.js";

/** Ratios and quantiles of all that a process has ever counted. */
export function lifetimeProblems(rule: Rule, _: RuleSet, config: Config): ExprProblem[] {
  const isCounter = ({ matchers }: Selector): boolean => {
    const shapes = shapesSelected(config, matchers);
    return shapes.length > 0 && shapes.every(({ family }) => family.type !== "gauge");
  };
  const totalIn = (expr: Expr): Selector | undefined => {
    const parts = descendants(expr);
    const selectors = parts.filter((part) => part.kind === "selector");
    // With an offset, it may be the rise since then.
    const isPlain = !parts.some(isRange) && selectors.every(({ offset, at }) => offset === 0 && at === undefined);
    return isPlain && selectors.every(isCounter) ? selectors[0] : undefined;
  };
  const search = (expr: Expr): ExprProblem[] => {
    const isQuantile = expr.kind === "call" && expr.name === "histogram_quantile";
    const isRatio = expr.kind === "binary" && expr.op === "/" && totalIn(expr.left) && totalIn(expr.right);
    const at = isQuantile || isRatio ? totalIn(expr) : undefined;
    return at ? [{ kind: "lifetime", at }] : children(expr).flatMap(search);
  };
  return search(rule.expr);
}
