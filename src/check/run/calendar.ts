import { DAY, MINUTE } from "../../base/duration.js";
import { children, type Expr, exprType } from "../../prometheus/promql/ast.js";
import { evaluate } from "../../prometheus/promql/evaluate.js";
import { findSelectors, readsCalendar } from "../../prometheus/promql/reads.js";
import type { PrometheusMajor } from "../../prometheus/promql/series.js";
import { Store } from "../../prometheus/promql/store.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";

/** Time 0 of every scenario, unless the time of the week matters: a Monday morning. */
export const EPOCH = Date.UTC(2027, 0, 4, 10);

const STEP = 15 * MINUTE;
const YEAR = { start: EPOCH, step: STEP, count: (366 * DAY) / STEP };
/** Enough for every hour of the day. */
const MOST = 24;

/**
 * The parts of the rules that read only the calendar are evaluated over a year. Each distinct set of answers gives
 * one moment: the start of its longest stretch. A filter such as `hour() >= 9` answers only yes or no.
 */
export function calendarTimes(rules: Rule[], major: PrometheusMajor): number[] {
  const parts = rules.flatMap(({ expr }) => calendarParts(expr));
  if (parts.length === 0) return [];
  const columns = parts.flatMap((part) => evaluate(part, new Store(), YEAR, { major, subqueryStep: STEP }).columns);
  const answers = columns.map(({ present, values }) => (present.includes(0) ? present : values));
  const longest = new Map<string, { from: number; steps: number }>();
  const stateAt = (step: number): string => answers.map((answer) => answer[step]).join();
  for (let from = 0, to = 1; from < YEAR.count; from = to++) {
    const state = stateAt(from);
    while (to < YEAR.count && stateAt(to) === state) to++;
    if (to - from > (longest.get(state)?.steps ?? 0)) longest.set(state, { from, steps: to - from });
  }
  const times = [...longest.values()].map(({ from }) => EPOCH + from * STEP);
  return times.filter((_, i) => i % Math.ceil(times.length / MOST) === 0);
}

function calendarParts(expr: Expr): Expr[] {
  if (!readsCalendar(expr)) return [];
  return findSelectors(expr).length === 0 && exprType(expr) !== "matrix"
    ? [expr]
    : children(expr).flatMap(calendarParts);
}
