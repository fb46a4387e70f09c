import { remember } from "../../base/memo.js";
import type { Labels, Series } from "../../prometheus/promql/series.js";

type Run = [from: number, to: number];
type Shape = Pick<Series, "times" | "staleAt">;

/** Makes series from values at consecutive scrapes. Those that exist at the same scrapes share one `times`. */
export class SeriesBuilder {
  private readonly shared = new Map<string, Shape>();

  /** `timeOf` gives the Unix time of a scrape. */
  constructor(private readonly timeOf: (scrape: number) => number) {}

  /** `values` starts at scrape `first`, and is NaN where the series doesn't exist. It is overwritten. */
  seriesOf(labels: Labels, values: Float64Array, first: number): Series | undefined {
    const runs: Run[] = [];
    let length = 0;
    for (let i = 0; i < values.length; i++) {
      const from = i;
      while (i < values.length && !Number.isNaN(values[i])) i++;
      if (i === from) continue;
      if (from > length) values.copyWithin(length, from, i);
      length += i - from;
      runs.push([first + from, first + i]);
    }
    if (length === 0) return undefined;
    const { times, staleAt } = this.shapeOf(runs, length, first + values.length);
    return { labels, times, values: length === values.length ? values : values.subarray(0, length), staleAt };
  }

  private shapeOf(runs: Run[], length: number, end: number): Shape {
    let key = `${end}`;
    for (const [from, to] of runs) key += ` ${from} ${to}`;
    return remember(this.shared, key, () => {
      const times = new Float64Array(length);
      let i = 0;
      for (const [from, to] of runs) for (let scrape = from; scrape < to; scrape++) times[i++] = this.timeOf(scrape);
      const staleAt = runs.filter(([, to]) => to < end).map(([, to]) => this.timeOf(to));
      return { times, staleAt: staleAt.length > 0 ? staleAt : undefined };
    });
  }
}
