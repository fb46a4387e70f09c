import type { Expr, Shift } from "../ast.js";
import type { Column, Grid } from "../column.js";
import type { PromqlError } from "../error.js";
import type { PrometheusMajor } from "../series.js";
import type { Store } from "../store.js";
import type { Windows } from "./windows.js";

/** An error of every query whose steps include both `since` and the step under which it is kept. */
export interface StepFailure {
  since: number;
  error: PromqlError;
}

/** What an expression is evaluated against. A subquery has a context of its own. */
export interface EvalContext {
  store: Store;
  grid: Grid;
  major: PrometheusMajor;
  subqueryStep: number;
  /** The query's own time, which `@ start()` and `@ end()` name. */
  now: number;
  /** Later samples don't exist yet. */
  until: number;
  inSubquery: boolean;
  failures: Map<number, StepFailure>;
  /** Those made so far, by the times that they are over. */
  windows: Map<Float64Array, Windows[]>;
  vector(expr: Expr): Column[];
  scalar(expr: Expr): Float64Array;
}

export function fail(context: EvalContext, error: PromqlError, step: number, since = step): void {
  if ((context.failures.get(step)?.since ?? -1) < since) context.failures.set(step, { since, error });
}

export function failEveryStep(context: EvalContext, error: PromqlError): [] {
  for (let step = 0; step < context.grid.count; step++) fail(context, error, step);
  return [];
}

/** The time that each step reads at, after `@` and `offset`. */
export function shifted({ at, offset }: Shift, { grid, now, inSubquery }: EvalContext): Grid {
  if (at === undefined || (at === "now" && !inSubquery))
    return { start: grid.start - offset, step: grid.step, count: grid.count };
  return { start: (at === "now" ? now : at) - offset, step: 0, count: grid.count };
}
