import { countUpTo } from "../../../base/count-up-to.js";
import { formatDuration } from "../../../base/duration.js";
import { type Binary, type Comparison, descendants, type Expr, type Selector } from "../ast.js";
import { bucketBound } from "../engine/histogram.js";
import { formatSeries } from "../labels.js";
import { blockingCeiling } from "../limits.js";
import type { Series } from "../series.js";
import { Store } from "../store.js";
import { because, type Explanation, lastTime, type QueryContext, sampleInterval, showNumber } from "./explanation.js";

const OF_CHANGE = ["rate", "increase", "irate", "delta", "idelta", "changes"];

/** The selectors whose change over a range the expression reads. */
export function counterSelectors(expr: Expr): { selector: Selector; range: number }[] {
  return descendants(expr).flatMap((part) =>
    part.kind === "call" && OF_CHANGE.includes(part.name) && part.args[0]!.kind === "range" ? [part.args[0]!] : [],
  );
}

function zeroBefore(series: Series, range: number): Series {
  const time = series.times[0]! - (sampleInterval(series) ?? range / 4);
  return { labels: series.labels, times: Float64Array.of(time), values: Float64Array.of(0) };
}

/** A counter that first appeared above zero, where the comparison would have held had it been exported as 0 before. */
export function bornCounter(comparison: Binary, context: QueryContext): Explanation | undefined {
  const { grid, store } = context;
  const born = counterSelectors(comparison).flatMap(({ selector, range }) => {
    // At time 0 a series is not born: a test's data begins.
    const earliest = Math.max(0, grid.start - selector.offset - range);
    const isBorn = ({ times, values }: Series): boolean =>
      values[0]! > 0 && times[0]! > earliest && times[0]! <= lastTime(grid);
    return store
      .select(selector.matchers)
      .filter(isBorn)
      .map((series) => ({ selector, series, range }));
  });
  if (born.length === 0) return undefined;
  const seeded = new Store(
    born.map(({ series, range }) => zeroBefore(series, range)),
    store,
  );
  if ({ ...context, store: seeded }.vector(comparison).length === 0) return undefined;
  const { selector, series, range } = born[0]!;
  const message =
    `${formatSeries(series.labels)} was born at ${showNumber(series.values[0]!)}, ` +
    `${context.when(series.times[0]!)}: with no earlier sample of 0, its first count isn't seen as an increase`;
  const hint = `Export it as 0 from the start, or add: or (x > 0 unless x offset ${formatDuration(range)}).`;
  return { ...because("born_counter", selector, message, hint), selector };
}

/** A quantile that no data could take past its threshold. */
export function topBucket(
  value: Expr,
  op: Comparison,
  threshold: number,
  context: QueryContext,
): Explanation | undefined {
  const topBuckets = (buckets: Expr): { bound: number }[] =>
    [...new Set(context.vector(buckets).map(bucketBound))].flatMap((bound) =>
      Number.isFinite(bound) ? { bound: bound! } : [],
    );
  const ceiling = blockingCeiling({ value, op, threshold }, { topBuckets });
  if (!ceiling) return undefined;
  const quantile = descendants(value).find((part) => part.kind === "call" && part.name === "histogram_quantile")!;
  const needed = ceiling.value === ceiling.bound ? threshold : (threshold * ceiling.bound) / ceiling.value;
  const message = `the quantile can never be ${op} ${showNumber(threshold)}: it stops at the highest finite bucket, which is ${showNumber(ceiling.bound)}`;
  const hint = `Add buckets above ${showNumber(needed)}, or lower the threshold.`;
  return because("top_bucket", quantile, message, hint);
}

/** A metric such as `probe_last_run_seconds` that stood still in the window: a sign that its writer has stopped. */
export function stoppedClock({ store, grid }: QueryContext): string | undefined {
  return store.all().find(({ labels, times, values }) => {
    if (!/last_.*_seconds$|last_.*_timestamp|push_time_seconds/.test(labels.__name__ ?? "")) return false;
    const seen = values.subarray(countUpTo(times, grid.start), countUpTo(times, lastTime(grid)));
    return seen.length > 1 && seen.every((value) => value === seen[0]);
  })?.labels.__name__;
}
