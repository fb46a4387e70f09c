import { countUpTo } from "../../base/count-up-to.js";
import { memo } from "../../base/memo.js";
import { labelKey } from "./labels.js";
import type { Labels, Series } from "./series.js";

function concatenated(first: Float64Array, second: Float64Array): Float64Array {
  const both = new Float64Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

/** The latest stretch of some series, which gains samples at one end and loses them at the other. Shared times stay shared. */
export class TrailingSeries {
  readonly #byLabels = new Map<string, Series>();
  #all: Series[] | undefined;

  /** The same array until they change. */
  all(): Series[] {
    this.#all ??= [...this.#byLabels.values()];
    return this.#all;
  }

  /** These must all come after what is here. */
  append(later: readonly Series[]): void {
    this.#all = undefined;
    const timesOf = memo((first: Float64Array) => memo((second: Float64Array) => concatenated(first, second)));
    for (const series of later) {
      const key = labelKey(series.labels);
      const earlier = this.#byLabels.get(key);
      this.#byLabels.set(
        key,
        earlier
          ? {
              labels: earlier.labels,
              times: timesOf(earlier.times)(series.times),
              values: concatenated(earlier.values, series.values),
              staleAt: [...(earlier.staleAt ?? []), ...(series.staleAt ?? [])],
            }
          : series,
      );
    }
  }

  /** Adds staleness markers. */
  mark(labels: Labels, times: readonly number[]): void {
    this.#all = undefined;
    const key = labelKey(labels);
    const series = this.#byLabels.get(key)!;
    this.#byLabels.set(key, { ...series, staleAt: [...(series.staleAt ?? []), ...times].sort((a, b) => a - b) });
  }

  forget(before: number): void {
    this.#all = undefined;
    // A short rest is copied, so that it doesn't keep the whole buffer alive.
    const last = (entries: Float64Array, count: number): Float64Array =>
      2 * count < entries.length ? entries.slice(entries.length - count) : entries.subarray(entries.length - count);
    const timesOf = memo((times: Float64Array) => last(times, times.length - countUpTo(times, before - 1)));
    for (const [key, series] of this.#byLabels) {
      const times = timesOf(series.times);
      const staleAt = series.staleAt?.filter((at) => at >= before);
      if (times.length === 0) this.#byLabels.delete(key);
      else
        this.#byLabels.set(key, { labels: series.labels, times, values: last(series.values, times.length), staleAt });
    }
  }
}
