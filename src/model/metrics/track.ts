import type { Labels } from "../../prometheus/promql/series.js";
import { type Family, familyParts, UP } from "./family.js";
import { DOWN, type ScrapedTarget, type Scrapes } from "./scrapes.js";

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
  private parts: Float64Array[] | undefined;

  constructor(
    readonly family: Family,
    readonly target: ScrapedTarget,
    readonly labels: Labels,
    private readonly scrapes: Scrapes,
  ) {
    this.measure = family.measure;
    this.inMilliseconds = family.inMilliseconds ?? false;
    this.isSet = family.measure === "last" || family.measure === "state";
    this.bounds = new Float64Array((family.buckets ?? []).map(Number));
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
    this.parts ??=
      this.family === UP
        ? [this.since.map((since) => (Number.isNaN(since) ? since : +(since !== DOWN)))]
        : this.sumUp();
    return this.parts;
  }

  /** As `values`, for a track that is still being fed. */
  sumUp(): Float64Array[] {
    const { cells, width, used, since, family, isSet } = this;
    const all = new Float64Array(familyParts(family).length * used.length).fill(Number.NaN);
    const parts = familyParts(family).map((_, part) => all.subarray(part * used.length, (part + 1) * used.length));
    const totals = new Float64Array(width);
    let exists = false;
    for (let slot = 0; slot < used.length; slot++) {
      if (slot > 0 && since[slot] !== since[slot - 1]) {
        totals.fill(0);
        exists = false;
      }
      exists ||= used[slot] === 1;
      if (!exists) continue;
      if (isSet && used[slot]) totals[0] = 0;
      for (let cell = 0; cell < width; cell++) totals[cell]! += cells[slot * width + cell]!;
      if (width === 1) {
        parts[0]![slot] = this.measure === "inflight" ? Math.abs(Math.round(totals[0]!)) : totals[0]!;
        continue;
      }
      let count = 0;
      for (let bucket = 0; bucket < width - 1; bucket++) {
        count += totals[bucket]!;
        parts[bucket]![slot] = count;
      }
      parts[parts.length - 2]![slot] = count;
      parts[parts.length - 1]![slot] = totals[width - 1]!;
    }
    return parts;
  }
}
