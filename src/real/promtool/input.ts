// Series in promtool's notation: one interval for all of them, starting at time 0.
import { formatFloat } from "../../prometheus/promql/floats.js";
import { formatLabels } from "../../prometheus/promql/labels.js";
import type { Series } from "../../prometheus/promql/series.js";

export function commonDivisor(a: number, b: number): number {
  return b === 0 ? a : commonDivisor(b, a % b);
}

/** The series' samples and staleness markers from `from` to `to`, as promtool writes them. */
interface Excerpt {
  labels: Series["labels"];
  points: [time: number, text: string][];
}

export function sliceSeries({ labels, times, values, staleAt = [] }: Series, from = -Infinity, to = Infinity): Excerpt {
  const points = new Map<number, string>(
    staleAt.filter((time) => from <= time && time <= to).map((time) => [time, "stale"]),
  );
  for (const [i, time] of times.entries()) if (from <= time && time <= to) points.set(time, formatFloat(values[i]!));
  return { labels, points: [...points].sort(([a], [b]) => a - b) };
}

/** The `interval` and `input_series` of a test whose time 0 is `origin`. */
export function promtoolInput(excerpts: Excerpt[], origin: number): { interval: string; input_series: object[] } {
  let interval = 0;
  for (const { points } of excerpts) for (const [time] of points) interval = commonDivisor(time - origin, interval);
  interval ||= 1;
  const notation = ({ points }: Excerpt): string =>
    points
      .map(([time, text], i) => {
        const gap = (time - (points[i - 1]?.[0] ?? origin - interval)) / interval - 1;
        return gap > 0 ? `_x${gap} ${text}` : text;
      })
      .join(" ");
  return {
    interval: `${interval}ms`,
    input_series: excerpts.map((each) => ({ series: formatLabels(each.labels), values: notation(each) })),
  };
}
