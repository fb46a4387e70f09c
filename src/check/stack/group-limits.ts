// A rule that gives more series than its group's `limit` gives none. A scenario breaks few tools, and a server has many.
import { HOUR } from "../../base/duration.js";
import { withClashesRenamed } from "../../model/metrics/metrics.js";
import { type Expr, exprType, isComparison } from "../../prometheus/promql/ast.js";
import { evaluate } from "../../prometheus/promql/evaluate.js";
import type { Series } from "../../prometheus/promql/series.js";
import { Store } from "../../prometheus/promql/store.js";
import { relabel } from "../../prometheus/scrape/relabel.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import type { Config } from "../../setup/config/config.js";
import { alertsNeeding, type StackContext, stackProblem } from "./problem.js";

export function groupLimitProblems(context: StackContext): StackProblem[] {
  const { config, scope } = context;
  const limited = scope.evaluated.filter(({ group }) => group.limit > 0);
  if (limited.length === 0) return [];
  const store = new Store(risingSample(config));
  const options = { major: config.major, subqueryStep: config.intervals.evaluation };
  return limited.flatMap((rule) => {
    const expr = withoutThreshold(rule.expr);
    const { length } = evaluate(expr, store, { start: HOUR, step: HOUR, count: 1 }, options).columns;
    if (length <= rule.group.limit) return [];
    const isCertain = rule.kind === "record" && expr === rule.expr;
    return stackProblem(context, {
      link: "rule",
      rules: alertsNeeding(context, [rule]),
      place: rule.group.node.placeOf(["limit"]),
      message: `with the sample's series, ${rule.name} ${isCertain ? "gives" : "can give"} ${length} results, and over its group's limit of ${rule.group.limit} it gives none`,
      next: "Raise the limit, or remove it.",
      unless: isCertain ? undefined : { vouch: "limit", when: "If that many series never fail at once" },
    });
  });
}

function withoutThreshold(expr: Expr): Expr {
  if (expr.kind !== "binary") return expr;
  if (expr.op === "and" || expr.op === "unless") return withoutThreshold(expr.left);
  if (!isComparison(expr.op) || expr.bool) return expr;
  return withoutThreshold(exprType(expr.left) === "scalar" ? expr.right : expr.left);
}

/** Each sampled series on each replica, for an hour. */
function risingSample({ metrics, major, intervals: { scrape } }: Config): Series[] {
  const times = Float64Array.from({ length: Math.floor(HOUR / scrape) + 1 }, (_, i) => i * scrape);
  const sampled = [...(metrics.sample?.values() ?? [])].flatMap(({ series }) => series);
  return (metrics.instances.length > 0 ? metrics.instances : [""]).flatMap((instance) =>
    [{ name: "up", labels: {} }, ...sampled].flatMap(({ name, labels }) => {
      const scraped = withClashesRenamed({ __name__: name, ...labels }, { ...metrics.target, instance });
      const stored = relabel(scraped, metrics.relabelling, major);
      return stored ? [{ labels: stored, times, values: times }] : [];
    }),
  );
}
