// Has promtool evaluate the rules' expressions, at their own times only. Given the rules themselves, it would evaluate each
// at every step of the past, and all at one interval.

import { SECOND } from "../../base/duration.js";
import { refuse } from "../../prometheus/files/fields.js";
import { descendants } from "../../prometheus/promql/ast.js";
import { gridTimes } from "../../prometheus/promql/column.js";
import { findSelectors } from "../../prometheus/promql/reads.js";
import type { Series } from "../../prometheus/promql/series.js";
import type { Store } from "../../prometheus/promql/store.js";
import { CALENDAR_FUNCTIONS } from "../../prometheus/promql/syntax/signatures.js";
import { type RuleTask, stepwiseInputs } from "../../prometheus/rules/plan.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import { commonDivisor, promtoolInput, sliceSeries } from "./input.js";
import type { PromtoolJob } from "./process.js";

export function refuseRule(rule: Rule, reason: string): never {
  return refuse(
    rule.node,
    `promtool cannot reproduce ${rule.name}: ${reason}`,
    "Use the virtual backend for these rules.",
  );
}

export function refuseIfUnfaithful(task: RuleTask): void {
  const { rule, grid } = task;
  const [unordered] = stepwiseInputs(task);
  if (unordered) {
    const isOffset = unordered.group.queryOffset !== rule.group.queryOffset;
    const what = isOffset
      ? `${unordered.name}, whose group has another query_offset`
      : `the history of ${unordered.name}, which is written after it`;
    refuseRule(rule, `it reads ${what}`);
  }
  if (grid.step % SECOND !== 0) refuseRule(rule, "its interval is not a whole number of seconds");
  for (const part of descendants(rule.expr)) {
    if (part.kind !== "selector" && part.kind !== "subquery") continue;
    if (part.offset < 0) refuseRule(rule, "it has a negative offset");
    if (typeof part.at === "number") refuseRule(rule, "it has a fixed @ time");
  }
}

/** The steps of its subqueries, which fall on multiples counted from 1970. */
export function subquerySteps({ expr }: Rule, defaultStep: number): number[] {
  return descendants(expr).flatMap((part) => (part.kind === "subquery" ? (part.step ?? defaultStep) : []));
}

/** The expression that gives the same result on a clock that was started at `origin`. */
function onShiftedClock({ text, expr }: Rule, origin: number, defaultStep: number): string {
  const shift = ` + ${origin / SECOND})`;
  const insertions = descendants(expr).flatMap((part): [number, string][] => {
    if (part.kind === "subquery" && part.step === undefined) {
      const between = text.slice(part.expr.to, part.to).replace(/#.*/g, (comment) => " ".repeat(comment.length));
      return [[part.expr.to + between.indexOf(":") + 1, `${defaultStep}ms`]];
    }
    if (part.kind !== "call") return [];
    if (part.name === "time" || part.name === "timestamp")
      return [
        [part.from, "("],
        [part.to, shift],
      ];
    return CALENDAR_FUNCTIONS.includes(part.name) && part.args.length === 0
      ? [[part.to - 1, `vector(time()${shift}`]]
      : [];
  });
  return insertions
    .sort(([a], [b]) => b - a)
    .reduce((edited, [at, added]) => edited.slice(0, at) + added + edited.slice(at), text);
}

/** One query for each evaluation of each task, in order, with only the samples that they can reach. */
export function queryJob(tasks: RuleTask[], store: Store, defaultStep: number, end: number): PromtoolJob {
  const needs = new Map<Series, number>();
  for (const { rule, grid, queryOffset } of tasks) {
    for (const { selector, reach } of findSelectors(rule.expr)) {
      const from = grid.start - queryOffset - reach;
      for (const series of store.select(selector.matchers))
        needs.set(series, Math.min(from, needs.get(series) ?? from));
    }
  }
  const excerpts = [...needs].map(([series, from]) => sliceSeries(series, from, end));
  const firstQuery = Math.min(...tasks.map(({ grid, queryOffset }) => grid.start - queryOffset));
  const earliest = excerpts.reduce((least, { points }) => Math.min(least, points[0]?.[0] ?? least), firstQuery);
  const period = tasks
    .flatMap(({ rule }) => subquerySteps(rule, defaultStep))
    .reduce((a, b) => (a / commonDivisor(a, b)) * b, 1);
  const origin = Math.floor(earliest / period) * period;
  return {
    // Samples are loaded as the rules are evaluated, so a single step loads them all.
    evaluationInterval: end - origin + 1,
    test: promtoolInput(excerpts, origin),
    queries: tasks.flatMap(({ rule, grid, queryOffset }) => {
      const expr = onShiftedClock(rule, origin, defaultStep);
      return Array.from(gridTimes(grid), (time) => ({ expr, at: time - queryOffset - origin }));
    }),
  };
}
