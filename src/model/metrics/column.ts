import type { Labels } from "../../prometheus/promql/series.js";
import { DOWN, type Scrapes } from "./scrapes.js";

/** A series at each scrape, from `before` scrapes before time 0, with NaN where it doesn't exist. */
export interface ScrapeColumn {
  labels: Labels;
  values: Float64Array;
  before: number;
  /** The server's own process holds it, so it takes the server's way to Prometheus. */
  isServers: boolean;
}

export function isRunning(since: number): boolean {
  return since < DOWN;
}

/** The past is all in slot 0. */
export function columnValues(
  scrapes: Scrapes,
  before: number,
  valueAt: (slot: number, at: number) => number,
): Float64Array {
  const values = new Float64Array(before + scrapes.count);
  for (let i = 0; i < values.length; i++) values[i] = valueAt(Math.max(0, i - before + 1), scrapes.timeOf(i - before));
  return values;
}
