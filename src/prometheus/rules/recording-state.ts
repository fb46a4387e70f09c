import { byContent, memo } from "../../base/memo.js";
import { type Column, type Grid, toSeries } from "../promql/column.js";
import { labelKey, withLabels } from "../promql/labels.js";
import type { Labels, Series } from "../promql/series.js";
import { OutputSeries } from "./output-series.js";
import type { RuleTask } from "./plan.js";
import type { RuleEvaluator } from "./rule-evaluator.js";
import type { Rule } from "./rule-set.js";

/** A rule gives the same objects in every evaluation, so what is worked out from them is kept too. */
const renamer = byContent(
  ({ labels: own, name }: Rule) =>
    memo((labels: Labels) => withLabels(labels, { ...own, __name__: name }), new WeakMap()),
  ({ labels, name }) => [labels, name],
);

export class RecordingState implements RuleEvaluator {
  readonly alerts = [];
  private readonly written = new OutputSeries();
  private readonly renamed: (labels: Labels) => Labels;

  /** `whole` is what it writes, if that is known. */
  constructor(
    private readonly task: RuleTask,
    private whole?: Series[],
  ) {
    this.renamed = renamer(task.rule);
  }

  step(at: number, columns: readonly Column[], i: number): string | undefined {
    const present = columns.filter((column) => column.present[i]);
    const failure = this.whyRefused(present);
    if (failure) return failure;
    const samples = present.map((column) => ({ labels: this.labelsOf(column), value: column.values[i]! }));
    this.written.write(at - this.task.queryOffset, samples);
    return undefined;
  }

  allAtOnce(columns: readonly Column[], queries: Grid): boolean {
    if (this.whyRefused(columns)) return false;
    this.whole ??= toSeries(columns, queries, (column) => this.labelsOf(column));
    return true;
  }

  series(): Series[] {
    return this.whole ?? this.written.series();
  }

  private whyRefused(columns: readonly Column[]): string | undefined {
    const { limit } = this.task.rule.group;
    if (new Set(columns.map((column) => labelKey(this.labelsOf(column)))).size < columns.length) {
      return "vector contains metrics with the same labelset after applying rule labels";
    }
    return limit > 0 && columns.length > limit ? `exceeded limit of ${limit} with ${columns.length} series` : undefined;
  }

  private labelsOf({ labels }: Column): Labels {
    return this.renamed(labels);
  }
}
