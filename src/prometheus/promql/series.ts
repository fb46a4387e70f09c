/** A series' metric name is its `__name__` label. */
export type Labels = Readonly<Record<string, string>>;

/** Float samples in time order. Times are Unix milliseconds; series of one scrape may share one `times` buffer. */
export interface Series {
  labels: Labels;
  times: Float64Array;
  values: Float64Array;
  /** When staleness markers were written, in order. They are not in `times`. */
  staleAt?: readonly number[];
}

export type PrometheusMajor = 2 | 3;
