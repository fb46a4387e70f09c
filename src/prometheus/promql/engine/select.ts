import { countUpTo } from "../../../base/count-up-to.js";
import { LIMITS } from "../../../base/limits.js";
import type { RangeSelector, Selector, Subquery } from "../ast.js";
import { type Column, type Grid, gridTimes, toSeries } from "../column.js";
import { PromqlError } from "../error.js";
import { findSelectors, LOOKBACK } from "../reads.js";
import type { Series } from "../series.js";
import { checkSubquerySize } from "../syntax/check.js";
import { type EvalContext, fail, failEveryStep, type StepFailure, shifted } from "./context.js";
import { zeros } from "./scratch.js";
import { Windows } from "./windows.js";

export interface Windowed {
  series: Series;
  windows: Windows;
}

/** Both sides of a ratio often have the same windows over the same times. */
function windowsOver(times: Float64Array, ends: Grid, range: number, context: Edges): Windows {
  const known = context.windows.get(times) ?? [];
  const isSame = ({ ends: { start, step, count }, range: theirs }: Windows): boolean =>
    theirs === range && start === ends.start && step === ends.step && count === ends.count;
  if (known.length === 0) context.windows.set(times, known);
  return known.find(isSame) ?? known[known.push(new Windows(times, ends, range, context)) - 1]!;
}

type Edges = Pick<EvalContext, "major" | "until" | "windows">;

function windowed(all: Series[], ends: Grid, range: number, context: Edges): Windowed[] {
  const found: Windowed[] = [];
  let windows: Windows | undefined;
  for (const series of all) {
    if (windows?.times !== series.times) windows = windowsOver(series.times, ends, range, context);
    if (windows.total > 0) found.push({ series, windows });
  }
  return found;
}

/** Each window's newest entry. If every step has a sample of its own, that is a view and not a copy. */
export function newest(entries: Float64Array, { hi }: Windows): Float64Array {
  const first = hi[0]! - 1;
  let i = 0;
  if (first >= 0) while (i < hi.length && hi[i] === first + i + 1) i++;
  if (i === hi.length) return entries.subarray(first, first + i);
  const result = zeros(Float64Array, hi.length);
  for (i = 0; i < hi.length; i++) if (hi[i]! > 0) result[i] = entries[hi[i]! - 1]!;
  return result;
}

/** The steps with a sample in reach that no staleness marker has followed. */
function freshSteps({ series: { times, staleAt }, windows }: Windowed, until: number): Uint8Array {
  if (!staleAt?.length) return windows.holding(1);
  const { hi, ends } = windows;
  const present = windows.holding(1).slice();
  const known = countUpTo(staleAt, until);
  let passed = countUpTo(staleAt, ends.start, known);
  for (let i = 0; i < hi.length; i++) {
    while (passed < known && staleAt[passed]! <= ends.start + i * ends.step) passed++;
    if (present[i] && passed > 0 && staleAt[passed - 1]! > times[hi[i]! - 1]!) present[i] = 0;
  }
  return present;
}

/** The newest sample's value at each step, or its time in milliseconds. */
export function selectInstant(selector: Selector, context: EvalContext, field: "values" | "times"): Column[] {
  return windowed(context.store.select(selector.matchers), shifted(selector, context), LOOKBACK, context).map(
    (each) => ({
      labels: each.series.labels,
      values: newest(each.series[field], each.windows),
      present: freshSteps(each, context.until),
    }),
  );
}

/** The steps that any window of a subquery holds. They are multiples of its step, whenever the query runs. */
function subqueryGrid(subquery: Subquery, context: EvalContext): Grid {
  const ends = shifted(subquery, context);
  const step = subquery.step ?? context.subqueryStep;
  const earliest = ends.start - subquery.range + (context.major === 3 ? 1 : 0);
  const start = Math.ceil(earliest / step) * step + 0;
  const count = Math.floor((ends.start + (ends.count - 1) * ends.step - start) / step) + 1;
  checkSubquerySize(subquery, count * step, step);
  return { start, step, count };
}

export function subqueryContext<Outer extends EvalContext>(subquery: Subquery, context: Outer): Outer {
  return { ...context, grid: subqueryGrid(subquery, context), inSubquery: true, failures: new Map() };
}

function failWindows(failures: Map<number, StepFailure>, { lo, hi }: Windows, context: EvalContext): void {
  let latest: StepFailure | undefined;
  for (let i = 0, inner = 0; i < lo.length; i++) {
    for (; inner < hi[i]!; inner++) {
      const failure = failures.get(inner);
      if (failure && failure.since >= (latest?.since ?? 0)) latest = failure;
    }
    if (latest && latest.since >= lo[i]!) fail(context, latest.error, i);
  }
}

function selectSubquery(subquery: Subquery, context: EvalContext): Windowed[] {
  const inner = subqueryContext(subquery, context);
  const { grid } = inner;
  if (grid.count <= 0) return [];
  const width = Math.max(
    ...findSelectors(subquery).map(({ selector }) => context.store.select(selector.matchers).length),
  );
  if (width * grid.count > LIMITS.querySamples) {
    const message = `the subquery would load more than ${LIMITS.querySamples} samples into memory`;
    return failEveryStep(context, new PromqlError(message, subquery, "Lengthen its step, or select fewer series."));
  }
  const series = toSeries(inner.vector(subquery.expr), grid);
  const ends = shifted(subquery, context);
  const edges = { major: context.major, until: Infinity, windows: new Map() };
  if (inner.failures.size > 0)
    failWindows(inner.failures, new Windows(gridTimes(grid), ends, subquery.range, edges), context);
  return windowed(series, ends, subquery.range, edges);
}

/** The series of a range vector that have a sample in some window. */
export function selectRange(expr: RangeSelector | Subquery, context: EvalContext): Windowed[] {
  if (expr.kind === "subquery") return selectSubquery(expr, context);
  return windowed(context.store.select(expr.selector.matchers), shifted(expr.selector, context), expr.range, context);
}
