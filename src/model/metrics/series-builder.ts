import type { Labels, Series } from "../../prometheus/promql/series.js";

/** Makes series from values at consecutive scrapes. Those that exist at the same scrapes share one `times`. */
export class SeriesBuilder {
  private readonly shared = new Map<string, Float64Array>();

  /** `timeOf` gives the Unix time of a scrape. */
  constructor(private readonly timeOf: (scrape: number) => number) {}

  /** `values` starts at scrape `first`, and is NaN where the series doesn't exist. It is overwritten. */
  seriesOf(labels: Labels, values: Float64Array, first: number): Series | undefined {
    const runs: [from: number, to: number][] = [];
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
    const staleAt = runs.filter(([, to]) => to < first + values.length).map(([, to]) => this.timeOf(to));
    const series = { labels, times: this.timesOf(runs, length), values: values.subarray(0, length) };
    return staleAt.length > 0 ? { staleAt, ...series } : series;
  }

  private timesOf(runs: [number, number][], length: number): Float64Array {
    const key = runs.join();
    let times = this.shared.get(key);
    if (!times) {
      times = new Float64Array(length);
      let i = 0;
      for (const [from, to] of runs) for (let scrape = from; scrape < to; scrape++) times[i++] = this.timeOf(scrape);
      this.shared.set(key, times);
    }
    return times;
  }
}
