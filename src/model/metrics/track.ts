import { countUpTo } from "../../base/count-up-to.js";
import { memo } from "../../base/memo.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { type Family, UP } from "./family.js";
import { DOWN, type ScrapedTarget, type Scrapes } from "./scrapes.js";

const boundsOf = memo(({ buckets = [] }: Family) => Float64Array.from(buckets, Number), new WeakMap());

/** One label set of one family in one process, over time. It gathers what each slot adds, and then sums up. */
export class Track {
  // Copied from the family for the loop over exchanges, which is slowed by families' varied shapes.
  readonly measure: Family["measure"];
  readonly inMilliseconds: boolean;
  private readonly isSet: boolean;
  private readonly bounds: Float64Array;
  /** A histogram has a cell for each bucket and one for the sum. */
  private readonly width: number;
  private readonly cells: Float64Array;
  private readonly used: Uint8Array;
  private readonly since: Float64Array;

  constructor(
    readonly family: Family,
    readonly target: ScrapedTarget,
    readonly labels: Labels,
    private readonly scrapes: Scrapes,
  ) {
    this.measure = family.measure;
    this.inMilliseconds = family.inMilliseconds ?? false;
    this.isSet = family.measure === "last" || family.measure === "state";
    this.bounds = boundsOf(family);
    this.width = family.measure === "time" || family.measure === "size" ? this.bounds.length + 2 : 1;
    this.cells = new Float64Array(scrapes.slots * this.width);
    this.used = new Uint8Array(scrapes.slots);
    this.since = target.since;
  }

  /** Counts, observes or sets an amount at `time`, which is in `slot`. It is lost if the process dies before the scrape. */
  record(time: number, slot: number, amount: number, weight: number): void {
    if (!(time >= this.since[slot]!)) return;
    const { cells, bounds, width } = this;
    this.used[slot] = 1;
    if (width === 1) {
      cells[slot] = this.isSet ? amount : cells[slot]! + amount * weight;
      return;
    }
    let bucket = 0;
    while (bucket < bounds.length && amount > bounds[bucket]!) bucket++;
    cells[slot * width + bucket]! += weight;
    cells[slot * width + width - 1]! += amount * weight;
  }

  /** Brings the series into being. */
  touch(time: number, slot: number): void {
    if (time >= this.since[slot]!) this.used[slot] = 1;
  }

  /** An exchange was in flight from `start` to `end`. */
  hold(start: number, end: number, weight: number): void {
    this.shift(start, start, weight);
    this.shift(start, end, -weight);
  }

  private shift(start: number, time: number, weight: number): void {
    const { scrapes } = this;
    if (time >= scrapes.until) return;
    const slot = scrapes.slotOf(time);
    // The exchanges that one row stands for are spread in time, so a scrape sees their mean, not all or none of them.
    const isSpread = Math.abs(weight) > 1 && slot > 0;
    const share = isSpread ? (scrapes.timeOf(slot - 1) - time) / scrapes.interval : 1;
    this.touch(start, slot);
    if (start >= this.since[slot]!) this.cells[slot]! += weight * share;
    if (isSpread && slot + 1 < scrapes.slots && start >= this.since[slot + 1]!) {
      this.cells[slot + 1]! += weight * (1 - share);
    }
  }

  /** For each of the family's parts, its value at each slot, or NaN where the series doesn't exist. */
  values(): Float64Array[] {
    if (this.family !== UP) return this.sumUp();
    return [this.since.map((since) => (Number.isNaN(since) ? since : +(since !== DOWN)))];
  }

  /** Most buckets stay empty, and are the same array as the one below. */
  private sumUp(): Float64Array[] {
    const { cells, width, used, since, isSet, filled } = this;
    const all = new Float64Array(filled.length * used.length).fill(Number.NaN);
    const totals = filled.map(() => 0);
    let exists = false;
    for (let slot = 0; slot < used.length; slot++) {
      if (slot > 0 && since[slot] !== since[slot - 1]) {
        totals.fill(0);
        exists = false;
      }
      exists ||= used[slot] === 1;
      if (!exists) continue;
      if (isSet && used[slot]) totals[0] = 0;
      let count = 0;
      for (let i = 0; i < filled.length; i++) {
        totals[i]! += cells[slot * width + filled[i]!]!;
        count += totals[i]!;
        all[i * used.length + slot] = i < filled.length - 1 ? count : totals[i]!;
      }
    }
    if (this.measure === "inflight") return [all.map((value) => Math.abs(Math.round(value)))];
    if (width === 1) return [all];
    const distinct = filled.map((_, i) => all.subarray(i * used.length, (i + 1) * used.length));
    const buckets = Array.from({ length: width - 1 }, (_, bucket) => distinct[countUpTo(filled, bucket) - 1]!);
    return [...(this.family.type === "histogram" ? buckets : []), buckets.at(-1)!, distinct.at(-1)!];
  }

  /** The cells that hold anything, and always the first and the last. */
  private get filled(): number[] {
    const { cells, width } = this;
    const filled = [0];
    for (let cell = 1; cell < width; cell++) {
      let at = cell;
      while (at < cells.length && cells[at] === 0) at += width;
      if (at < cells.length || cell === width - 1) filled.push(cell);
    }
    return filled;
  }
}
