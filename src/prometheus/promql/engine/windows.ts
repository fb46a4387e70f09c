import { countUpTo } from "../../../base/count-up-to.js";
import type { Grid } from "../column.js";
import type { PrometheusMajor } from "../series.js";
import { zeros } from "./scratch.js";

/** In seconds, at each step: the time between a window's first and last samples, and how far to extend it each way. */
export interface Extrapolation {
  sampled: Float64Array;
  before: Float64Array;
  after: Float64Array;
  /** The extended time over the sampled time. */
  factor: Float64Array;
}

/** Which samples each step's window holds: those from index `lo[step]` up to but excluding `hi[step]`. */
export class Windows {
  readonly lo: Int32Array;
  readonly hi: Int32Array;
  /** How many samples the windows hold in all, overlaps included. */
  readonly total: number;
  /** Worked out once for all the series that have these windows. */
  extrapolation: Extrapolation | undefined;
  /** What each function has made of each series' values. */
  readonly results = new Map<unknown, Map<Float64Array, Float64Array>>();
  readonly #holding: Uint8Array[] = [];

  constructor(
    readonly times: Float64Array,
    /** When each window ends. */
    readonly ends: Grid,
    readonly range: number,
    { major, until }: { major: PrometheusMajor; until: number },
  ) {
    const { start, step, count } = ends;
    const lo = zeros(Int32Array, count);
    const hi = zeros(Int32Array, count);
    // Times are whole milliseconds. Version 2 includes a sample at the window's very start, and version 3 doesn't.
    const width = major === 2 ? range + 1 : range;
    const length = countUpTo(times, until);
    let first = countUpTo(times, start - width, length);
    let next = countUpTo(times, start, length);
    let total = 0;
    for (let i = 0; i < count; i++) {
      const end = start + i * step;
      while (next < length && times[next]! <= end) next++;
      while (first < next && times[first]! <= end - width) first++;
      lo[i] = first;
      hi[i] = next;
      total += next - first;
    }
    this.lo = lo;
    this.hi = hi;
    this.total = total;
  }

  /** The steps whose window holds at least this many samples. */
  holding(least: number): Uint8Array {
    let present = this.#holding[least];
    if (present) return present;
    const { lo, hi } = this;
    present = zeros(Uint8Array, lo.length);
    for (let i = 0; i < lo.length; i++) present[i] = hi[i]! - lo[i]! >= least ? 1 : 0;
    this.#holding[least] = present;
    return present;
  }

  /** Whether reading every window afresh, as Prometheus does, costs little more than sliding would. */
  get areCheap(): boolean {
    return this.total <= 20_000 + 4 * (this.hi.at(-1)! - this.lo[0]!);
  }
}
