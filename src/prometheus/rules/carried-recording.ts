import type { Column, Grid } from "../promql/column.js";
import { labelKey } from "../promql/labels.js";
import type { Series } from "../promql/series.js";
import { TrailingSeries } from "../promql/trailing-series.js";
import { until } from "./output-series.js";
import type { RuleTask } from "./plan.js";
import { RecordingState } from "./recording-state.js";
import type { RuleEvaluator } from "./rule-evaluator.js";

/** A recording rule's output, from one stretch of evaluations to the next. */
export class CarriedRecording implements RuleEvaluator {
  readonly alerts = [];
  readonly #written = new TrailingSeries();
  #writtenAt: number;
  /** The evaluations since then, and the times of the first and the last that succeeded. */
  #latest: RecordingState;
  #span: [first: number, last: number] | undefined;

  /** It goes on from what an `earlier` evaluation, which never failed, wrote before this one's first turn. */
  constructor(
    private readonly task: RuleTask,
    earlier: readonly Series[] = [],
    first = new RecordingState(task),
  ) {
    this.#latest = first;
    this.#writtenAt = task.grid.start - task.grid.step - task.queryOffset;
    this.#written.append(until(earlier, this.#writtenAt).filter(({ times }) => times.length > 0));
  }

  step(at: number, columns: readonly Column[], i: number): string | undefined {
    const failure = this.#latest.step(at, columns, i);
    const time = at - this.task.queryOffset;
    if (failure === undefined) this.#span = [this.#span?.[0] ?? time, time];
    return failure;
  }

  allAtOnce(columns: readonly Column[], queries: Grid): boolean {
    const { start, step, count } = queries;
    if (count === 0) return true;
    if (!this.#latest.allAtOnce(columns, queries)) return false;
    this.#span = [start, start + (count - 1) * step];
    this.#settle();
    return true;
  }

  series(): Series[] {
    this.#settle();
    return this.#written.all();
  }

  forget(before: number): void {
    this.#settle();
    this.#written.forget(before);
  }

  #settle(): void {
    if (!this.#span) return;
    const [first, last] = this.#span;
    const series = this.#latest.series();
    const goOn = new Set(series.filter(({ times }) => times[0] === first).map(({ labels }) => labelKey(labels)));
    for (const { labels, times } of this.#written.all())
      if (times.at(-1) === this.#writtenAt && !goOn.has(labelKey(labels))) this.#written.mark(labels, [first]);
    this.#written.append(series);
    [this.#latest, this.#span, this.#writtenAt] = [new RecordingState(this.task), undefined, last];
  }
}
