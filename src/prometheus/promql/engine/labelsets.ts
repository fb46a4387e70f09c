import { byContent, groupBy, memo } from "../../../base/memo.js";
import type { Grouping } from "../ast.js";
import type { Column } from "../column.js";
import { PromqlError, type Span } from "../error.js";
import { dropLabels, formatSeries, keepLabels, labelKey, withoutName } from "../labels.js";
import type { Labels } from "../series.js";
import { type EvalContext, fail } from "./context.js";
import { anyPresent, isEverPresent } from "./presence.js";
import { zeros } from "./scratch.js";

/** The labels that a series is grouped or matched by. They are worked out once, however often a rule is loaded. */
export const projection: (grouping: Grouping) => (labels: Labels) => Labels = byContent(
  ({ keep, names }) => {
    const dropped = [...names, "__name__"];
    return memo((labels: Labels) => (keep ? keepLabels(labels, names) : dropLabels(labels, dropped)), new WeakMap());
  },
  ({ keep, names }) => [keep, names],
);

export function groupColumns(columns: readonly Column[], grouping: Grouping): Map<string, Column[]> {
  const project = projection(grouping);
  return groupBy(columns, ({ labels }) => labelKey(project(labels)));
}

/** Calls `report` at each step where two of the columns are present. Its error is made once for each later column. */
export function findClashes(
  columns: readonly Column[],
  describe: (earlier: Column, later: Column) => PromqlError,
  report: (error: PromqlError, step: number) => void,
): void {
  if (columns.length < 2) return;
  const owners = zeros(Int32Array, columns[0]!.present.length).fill(-1);
  const reported = zeros(Uint8Array, owners.length);
  columns.forEach((column, index) => {
    let error: PromqlError | undefined;
    for (let i = 0; i < owners.length; i++) {
      if (!column.present[i] || reported[i]) continue;
      if (owners[i]! < 0) owners[i] = index;
      else {
        error ??= describe(columns[owners[i]!]!, column);
        reported[i] = 1;
        report(error, i);
      }
    }
  });
}

/** Fails each subquery window in which one of the columns takes over from another. */
function failHandovers(columns: Column[], error: PromqlError, context: EvalContext): void {
  let last: Column | undefined;
  let lastStep = 0;
  for (let i = 0; i < context.grid.count; i++) {
    const current = columns.find(({ present }) => present[i]);
    if (!current) continue;
    if (last && current !== last) fail(context, error, i, lastStep);
    last = current;
    lastStep = i;
  }
}

/**
 * Joins the columns that have come to share their labels, and fails the steps at which two of them are present.
 * Some operations compare whole series, so that within a subquery even series that never meet are an error.
 */
export function distinct(
  columns: Column[],
  span: Span,
  context: EvalContext,
  compares: "steps" | "series" = "steps",
): Column[] {
  const shown = columns.filter(isEverPresent);
  if (shown.length < 2) return shown;
  const groups = groupBy(shown, ({ labels }) => labelKey(labels));
  if (groups.size === shown.length) return shown;
  const { count } = context.grid;
  return [...groups.values()].map((same) => {
    if (same.length === 1) return same[0]!;
    const { labels } = same[0]!;
    const collision = (): PromqlError =>
      new PromqlError(
        `vector cannot contain metrics with the same labelset: ${formatSeries(labels)}`,
        span,
        "Two series differ only in their name, or in a label that is dropped here. Aggregate them, or keep them apart.",
      );
    findClashes(same, collision, (error, step) => fail(context, error, step));
    if (compares === "series" && context.inSubquery) failHandovers(same, collision(), context);
    const merged = zeros(Float64Array, count);
    for (const { values, present } of same) for (let i = 0; i < count; i++) if (present[i]) merged[i] = values[i]!;
    return { labels, values: merged, present: anyPresent(same, count) };
  });
}

export function dropNames(columns: Column[], span: Span, context: EvalContext, compares?: "series"): Column[] {
  const renamed = columns.map(({ labels, values, present }) => ({ labels: withoutName(labels), values, present }));
  const name = columns[0]?.labels.__name__;
  return columns.every(({ labels }) => labels.__name__ === name) ? renamed : distinct(renamed, span, context, compares);
}
