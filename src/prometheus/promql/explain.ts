import { formatDuration } from "../../base/duration.js";
import { children, type Expr, type Selector } from "./ast.js";
import { type Column, type Grid, presenceEdges } from "./column.js";
import { anyPresent } from "./engine/presence.js";
import { type EvaluationOptions, evalContext, evaluate } from "./evaluate.js";
import { whyEmpty } from "./explain/empty.js";
import { because, type Explanation, type QueryContext } from "./explain/explanation.js";
import { sparseSamples } from "./explain/selector.js";
import { differingNames } from "./labels.js";
import type { Store } from "./store.js";

export type { Explanation };

/** Consecutive steps with a result, from `first` up to but excluding `end`. */
interface Run {
  first: number;
  end: number;
  /** How many runs the series has in all. */
  of: number;
}

function longestRun(masks: Uint8Array[]): Run {
  let longest = { first: 0, end: 0, of: 0 };
  for (const present of masks) {
    const edges = presenceEdges(present);
    for (let i = 0; i < edges.length; i += 2) {
      const run = { first: edges[i]!, end: edges[i + 1] ?? present.length, of: Math.ceil(edges.length / 2) };
      if (run.end - run.first > longest.end - longest.first) longest = run;
    }
  }
  return longest;
}

function lengthOf({ first, end }: Run, { step }: Grid): number {
  return (end - first - 1) * step;
}

function instantSelectors(expr: Expr): Selector[] {
  if (expr.kind === "selector") return [expr];
  return expr.kind === "range" || expr.kind === "subquery" ? [] : children(expr).flatMap(instantSelectors);
}

/** Why results that did come never lasted for `holdFor`. */
function whyNotHeld(expr: Expr, columns: Column[], run: Run, holdFor: number, context: QueryContext): Explanation {
  const { grid } = context;
  const [held, needed] = [lengthOf(run, grid), holdFor].map(formatDuration);
  const moment = (step: number): string => context.when(grid.start + step * grid.step);
  if (run.end === grid.count && run.of === 1 && columns.length === 1) {
    return because(
      "too_brief",
      expr,
      `it became true only ${moment(run.first)}, and was pending for ${held} of ${needed}`,
    );
  }
  const anyResult = anyPresent(columns, grid.count);
  if (run.end < grid.count && lengthOf(longestRun([anyResult]), grid) >= holdFor) {
    const names = differingNames(columns[0]!.labels, columns[1]!.labels).join(", ");
    const message = `it was true for long enough, but no one series for more than ${held} of ${needed}: ${names} changed`;
    return because(
      "changing_labels",
      expr,
      message,
      "Each label set is an alert of its own. Aggregate that label away.",
    );
  }
  const gap = anyResult.indexOf(0, run.end < grid.count ? run.end : anyResult.indexOf(1));
  const pending = `it was pending for at most ${held} of ${needed}`;
  if (gap < 0) return because("too_brief", expr, pending);
  const sparse = instantSelectors(expr).flatMap((selector) => sparseSamples(selector, context) ?? [])[0];
  const atGap =
    sparse ?? whyEmpty(expr, { ...context, grid: { ...grid, start: grid.start + gap * grid.step, count: 1 } });
  if (sparse || atGap.cause === "too_few_samples") return { ...atGap, message: `${atGap.message}, so ${pending}` };
  if (run.of === 1) return because("too_brief", atGap, `${pending}, and stopped being true ${moment(gap)}`);
  const message = `it flapped: true ${run.of} separate times, and each break resets the timer, so ${pending}`;
  return because(
    "flapping",
    atGap,
    message,
    "Smooth the value over a window, with avg_over_time(), and shorten `for`.",
  );
}

/**
 * Why an expression didn't give some series for `holdFor` without a break, at the steps of the grid.
 * Undefined if it did.
 */
export function explainExpr(
  expr: Expr,
  store: Store,
  grid: Grid,
  { holdFor = 0, when, ...options }: EvaluationOptions & Pick<QueryContext, "when"> & { holdFor?: number },
): Explanation | undefined {
  const { columns, errors } = evaluate(expr, store, grid, options);
  const run = longestRun(columns.map(({ present }) => present));
  if (columns.length > 0 && lengthOf(run, grid) >= holdFor) return undefined;
  const [error] = errors.values();
  if (error) {
    const message = `it failed${grid.count > 1 ? ` at ${errors.size} of ${grid.count} evaluations` : ""}: ${error.message}`;
    return because("evaluation_error", error, message, error.hint);
  }
  const context = { ...evalContext(store, grid, options), when };
  return columns.length === 0 ? whyEmpty(expr, context) : whyNotHeld(expr, columns, run, holdFor, context);
}
