// The healthy past: the twin's first half hour, repeated backwards.
import { MINUTE } from "../input/duration.js";
import type { Recording } from "../monitor/observation.js";
import type { Family } from "./family.js";
import { LONG_AGO } from "./scrapes.js";

/** Every twin is at least this long, and no more of it is used. */
export const STEADY_WINDOW = 30 * MINUTE;

/** A whole number of scrapes, so that each repeat is sampled at the same moments. */
export function periodOf(interval: number): number {
  return Math.floor(STEADY_WINDOW / interval) * interval;
}

export function steadyEvents(twin: Recording, interval: number): Recording["events"] {
  const end = twin.events.findIndex(({ at }) => at >= periodOf(interval));
  return end < 0 ? twin.events : twin.events.slice(0, end);
}

export interface Extension {
  family: Family;
  /** The series at each slot of the recording and of the twin's period, with NaN where it doesn't exist. */
  recorded: Float64Array | undefined;
  steady: Float64Array | undefined;
  /** Of the series' target, in the recording. */
  since: Float64Array;
  /** How many scrapes to make before time 0. */
  past: number;
  /** For how many periods the process has been counting at time 0. They must span more than `past`. */
  age: number;
}

/** A series at each scrape of the past and of the recording, with NaN where it doesn't exist. */
export function withPast({ family, recorded, steady, since, past, age }: Extension): Float64Array {
  const count = since.length - 2;
  const values = new Float64Array(past + count);
  if (recorded) values.set(recorded.subarray(1, count + 1), past);
  else values.fill(Number.NaN, past);
  const atStart = recorded?.[0] ?? Number.NaN;
  if (since[0] !== LONG_AGO || !steady || Number.isNaN(steady.at(-1))) return values.fill(atStart, 0, past);

  const period = steady.length - 2;
  const restart = since.findIndex((time) => time !== LONG_AGO);
  const firstLife = past + (restart < 0 ? count : Math.min(count, restart - 1));
  const isGauge = family.type === "gauge";
  const before = steady[0] || 0;
  const perPeriod = isGauge ? 0 : steady.at(-1)! - before;
  const offset = isGauge ? 0 : (atStart || 0) - before;
  let repeat = age + Math.floor(-past / period);
  let scrape = ((-past % period) + period) % period;
  // Rounding at a seam must not look like a counter's reset.
  let highest = 0;
  for (let i = 0; i < firstLife; i++) {
    const value =
      i < past ? repeat * perPeriod + offset + (steady[scrape + 1] || 0) : age * perPeriod + (values[i] || 0);
    highest = Math.max(highest, value);
    values[i] = isGauge ? value : highest;
    if (++scrape === period) [scrape, repeat] = [0, repeat + 1];
  }
  return values;
}
