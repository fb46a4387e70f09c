import type { Column, Grid } from "../promql/column.js";
import type { Series } from "../promql/series.js";
import type { EvaluatedAlert } from "./evaluated-alert.js";

/** What a rule keeps from one evaluation to the next. */
export interface RuleEvaluator {
  /** Takes what the expression gave at step `i` of its columns, at time `at`. Returns why the rule failed, if it did. */
  step(at: number, columns: readonly Column[], i: number): string | undefined;
  /** Takes all of its evaluations at once, if none can fail. Returns false if it needs them step by step. */
  allAtOnce(columns: readonly Column[], queries: Grid): boolean;
  series(): Series[];
  readonly alerts: readonly EvaluatedAlert[];
}
