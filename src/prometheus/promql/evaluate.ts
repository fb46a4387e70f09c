import { memo } from "../../base/memo.js";
import { children, type Expr, exprType } from "./ast.js";
import type { Column, Grid } from "./column.js";
import { evaluateAggregation } from "./engine/aggregate.js";
import { evaluateBinary } from "./engine/binary.js";
import { type EvalContext, failEveryStep } from "./engine/context.js";
import { evaluateCall, evaluateScalarCall, unlabelled } from "./engine/functions.js";
import { dropNames } from "./engine/labelsets.js";
import { operateOnSteps } from "./engine/operators.js";
import { except, isEverPresent, onlyAt } from "./engine/presence.js";
import { withScratch, zeros } from "./engine/scratch.js";
import { selectInstant } from "./engine/select.js";
import { PromqlError } from "./error.js";
import { labelKey } from "./labels.js";
import type { PrometheusMajor } from "./series.js";
import type { Store } from "./store.js";
import { expectType } from "./syntax/check.js";
import { constantValue } from "./thresholds.js";

export interface EvaluationOptions {
  major: PrometheusMajor;
  /** The step of a subquery that gives none: the global evaluation interval. */
  subqueryStep: number;
  /** At each step, samples more than this much later don't exist yet. By default all exist. */
  horizon?: number;
}

export interface QueryResult {
  columns: Column[];
  /** By step. Nothing is present at a step that failed. */
  errors: Map<number, PromqlError>;
}

function negate(values: Float64Array): Float64Array {
  return values.map((value) => -value);
}

function columnsOf(expr: Expr, context: EvalContext): Column[] {
  if (exprType(expr) === "scalar") return [unlabelled(context.scalar(expr))];
  if (expr.kind === "selector") return selectInstant(expr, context, "values");
  if (expr.kind === "call") return evaluateCall(expr, context);
  if (expr.kind === "aggregation") return evaluateAggregation(expr, context);
  if (expr.kind === "binary") return evaluateBinary(expr, context);
  const operand = expr.kind === "negation" ? context.vector(expr.expr) : [];
  return dropNames(
    operand.map((column) => ({ ...column, values: negate(column.values) })),
    expr,
    context,
    "series",
  );
}

function vector(this: EvalContext, expr: Expr): Column[] {
  try {
    return columnsOf(expr, this).filter(isEverPresent);
  } catch (error) {
    if (error instanceof PromqlError) return failEveryStep(this, error);
    throw error;
  }
}

function scalar(this: EvalContext, expr: Expr): Float64Array {
  const constant = constantValue(expr);
  if (constant !== undefined) return zeros(Float64Array, this.grid.count).fill(constant);
  if (expr.kind === "call") return evaluateScalarCall(expr, this);
  if (expr.kind === "binary") return operateOnSteps(expr.op, this.scalar(expr.left), this.scalar(expr.right));
  return negate(this.scalar((expr as Extract<Expr, { kind: "negation" }>).expr));
}

export function evalContext(
  store: Store,
  grid: Grid,
  { major, subqueryStep, horizon = Infinity }: EvaluationOptions,
): EvalContext {
  const now = grid.start + (grid.count - 1) * grid.step;
  const until = now + horizon;
  return {
    store,
    grid,
    major,
    subqueryStep,
    now,
    until,
    inSubquery: false,
    failures: new Map(),
    windows: new Map(),
    vector,
    scalar,
  };
}

function evaluateTogether(expr: Expr, store: Store, grid: Grid, options: EvaluationOptions): QueryResult {
  const context = evalContext(store, grid, options);
  const columns = withScratch(() => context.vector(expr));
  const errors = new Map([...context.failures].sort(([a], [b]) => a - b).map(([step, { error }]) => [step, error]));
  if (errors.size === 0) return { columns, errors };
  const failed = new Uint8Array(grid.count);
  for (const step of errors.keys()) failed[step] = 1;
  return {
    columns: columns.map((column) => onlyAt(column, except(column.present, failed))).filter(isEverPresent),
    errors,
  };
}

function evaluateStepByStep(
  expr: Expr,
  store: Store,
  { start, step, count }: Grid,
  options: EvaluationOptions,
): QueryResult {
  const columns = new Map<string, Column>();
  const errors = new Map<number, PromqlError>();
  for (let i = 0; i < count; i++) {
    const instant = evaluateTogether(expr, store, { start: start + i * step, step, count: 1 }, options);
    for (const error of instant.errors.values()) errors.set(i, error);
    for (const { labels, values } of instant.columns) {
      const create = (): Column => ({ labels, values: new Float64Array(count), present: new Uint8Array(count) });
      const column = memo(create, columns)(labelKey(labels));
      column.values[i] = values[0]!;
      column.present[i] = 1;
    }
  }
  return { columns: [...columns.values()], errors };
}

/** Whether the steps can't share their work, because what a part means depends on when the query itself runs. */
function dependsOnQueryTime(expr: Expr, inSubquery: boolean): boolean {
  if (expr.kind === "selector" || expr.kind === "subquery") {
    if (expr.offset < 0 || typeof expr.at === "number" || (expr.at === "now" && inSubquery)) return true;
  }
  // Version 2 reads such a parameter at the first step of each subquery.
  const param = inSubquery && expr.kind === "aggregation" ? expr.param : undefined;
  if (param && param.kind !== "string" && constantValue(param) === undefined) return true;
  return children(expr).some((child) => dependsOnQueryTime(child, inSubquery || expr.kind === "subquery"));
}

const sharesSteps = memo((expr: Expr) => !dependsOnQueryTime(expr, false), new WeakMap());

/** The results of one instant query at each step of the grid, as a rule gets them. */
export function evaluate(expr: Expr, store: Store, grid: Grid, options: EvaluationOptions): QueryResult {
  expectType(expr, ["vector", "scalar"], "a rule or an instant query");
  const isShared = grid.count === 1 || (grid.count > 1 && sharesSteps(expr));
  return (isShared ? evaluateTogether : evaluateStepByStep)(expr, store, grid, options);
}
