// The past before time 0: the healthy run's first half hour, repeated backwards.
import { type Recording, STEADY_WINDOW } from "../recording.js";
import type { Family } from "./family.js";
import { LONG_AGO } from "./scrapes.js";

/** A whole number of scrapes, so that each repeat is sampled at the same moments. */
export function steadyPeriod(interval: number): number {
  return Math.floor(STEADY_WINDOW / interval) * interval;
}

export function steadyEvents(healthy: Recording, interval: number): Recording["events"] {
  const end = healthy.events.findIndex(({ at }) => at >= steadyPeriod(interval));
  return end < 0 ? healthy.events : healthy.events.slice(0, end);
}

interface Extension {
  family: Family;
  /** The series at each slot of the recording and of the healthy run's period, with NaN where it doesn't exist. */
  recorded: Float64Array | undefined;
  steady: Float64Array | undefined;
  /** Of the series' target, in the recording. */
  since: Float64Array;
  /** How many scrapes to make before time 0. */
  past: number;
  /** For how many periods the process has been counting at time 0. */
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

  let firstLife = 0;
  while (firstLife < count && since[firstLife + 1] === LONG_AGO) firstLife++;
  const isCounter = family.type !== "gauge";
  const perPeriod = isCounter ? steady.at(-1)! - (steady[0] || 0) : 0;
  const base = age * perPeriod;
  repeatBackwards(
    values.subarray(0, past),
    steady,
    isCounter ? base + (atStart || 0) - (steady[0] || 0) : 0,
    perPeriod,
  );
  for (let i = past; i < past + firstLife; i++) values[i] = base + (values[i] || 0);
  // Rounding at a seam must not look like a counter's reset.
  if (isCounter && ![perPeriod, atStart || 0].every(Number.isInteger))
    neverFalling(values.subarray(0, past + firstLife));
  return values;
}

/** Each period further back is `perPeriod` lower. */
function repeatBackwards(values: Float64Array, steady: Float64Array, base: number, perPeriod: number): void {
  const period = steady.length - 2;
  for (let end = values.length, back = 1; end > 0; end -= period, back++) {
    const level = base - back * perPeriod;
    const first = end - period;
    for (let i = Math.max(0, first); i < end; i++) values[i] = level + (steady[i - first + 1] || 0);
  }
}

function neverFalling(values: Float64Array): void {
  for (let i = 1; i < values.length; i++) if (values[i]! < values[i - 1]!) values[i] = values[i - 1]!;
}
