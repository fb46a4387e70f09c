// Rule tests compare floats exactly, so each of these rounds as the version of Prometheus that it stands for.
// All take the values from index `lo` up to but excluding `hi`, of which there is at least one.
import { countUpTo } from "../../../base/count-up-to.js";

/** What rounding lost when `a + b` came to `sum`. */
export function roundoff(a: number, b: number, sum: number): number {
  const shareOfB = sum - a;
  return a - (sum - shareOfB) + (b - shareOfB);
}

/** A compensated sum's value. Once the sum is infinite, its error term means nothing. */
export function corrected(sum: number, error: number): number {
  return Number.isFinite(sum) ? sum + error : sum;
}

class Sum {
  sum = 0;
  error = 0;

  add(term: number): void {
    const next = this.sum + term;
    this.error += roundoff(this.sum, term, next);
    this.sum = next;
  }

  value(): number {
    return corrected(this.sum, this.error);
  }
}

/** Version 3's mean: a compensated sum, which gives way to a running mean if it would overflow. */
export function summedMean(values: Float64Array, lo: number, hi: number): number {
  const total = new Sum();
  let k = lo;
  do total.add(values[k++]!);
  while (k < hi && Math.abs(total.sum + values[k]!) !== Infinity);
  total.sum /= k - lo;
  total.error /= k - lo;
  for (; k < hi; k++) {
    const seen = k - lo + 1;
    total.sum *= (seen - 1) / seen;
    total.error *= (seen - 1) / seen;
    total.add(values[k]! / seen);
  }
  return total.value();
}

/** Version 2's mean. */
export function runningMean(values: Float64Array, lo: number, hi: number, compensated: boolean): number {
  const mean = new Sum();
  for (let k = lo; k < hi; k++) {
    const seen = k - lo + 1;
    mean.add(Number.isFinite(mean.sum) ? values[k]! / seen - mean.sum / seen : values[k]!);
  }
  return compensated ? mean.value() : mean.sum;
}

/** The population variance, by Welford's method. */
export function variance(values: Float64Array, lo: number, hi: number, compensated: boolean): number {
  const mean = new Sum();
  const squares = new Sum();
  for (let k = lo; k < hi; k++) {
    const distance = values[k]! - (compensated ? mean.value() : mean.sum);
    mean.add(distance / (k - lo + 1));
    squares.add(distance * (values[k]! - (compensated ? mean.value() : mean.sum)));
  }
  return (compensated ? squares.value() : squares.sum) / (hi - lo);
}

/** The least-squares line's slope per second or, given `ahead`, its value that many seconds after `origin`. */
export function fitLine(
  times: Float64Array,
  values: Float64Array,
  lo: number,
  hi: number,
  origin: number,
  ahead?: number,
): number {
  const x = new Sum();
  const y = new Sum();
  const xy = new Sum();
  const xx = new Sum();
  let isFlat = Number.isFinite(values[lo]);
  for (let k = lo; k < hi; k++) {
    const seconds = (times[k]! - origin) / 1000;
    isFlat &&= values[k] === values[lo];
    x.add(seconds);
    y.add(values[k]!);
    xy.add(seconds * values[k]!);
    xx.add(seconds * seconds);
  }
  const n = hi - lo;
  const slope = isFlat ? 0 : (xy.value() - (x.value() * y.value()) / n) / (xx.value() - (x.value() * x.value()) / n);
  if (ahead === undefined) return slope;
  return slope * ahead + (isFlat ? values[lo]! : y.value() / n - (slope * x.value()) / n);
}

/** The result for a quantile outside 0 to 1. */
export function outOfRangeQuantile(q: number): number {
  return q < 0 ? -Infinity : q * Infinity;
}

/** Values in order, with NaN lowest, from which quantiles can be read as values come and go. */
export class SortedValues {
  readonly #items: Float64Array;
  #length = 0;
  #nans = 0;

  constructor(capacity: number) {
    this.#items = new Float64Array(capacity);
  }

  reset(values: Float64Array, lo: number, hi: number): this {
    this.#length = 0;
    for (let k = lo; k < hi; k++) if (!Number.isNaN(values[k])) this.#items[this.#length++] = values[k]!;
    this.#nans = hi - lo - this.#length;
    this.#items.subarray(0, this.#length).sort();
    return this;
  }

  add(value: number): void {
    if (Number.isNaN(value)) this.#nans++;
    else {
      const at = countUpTo(this.#items, value, this.#length);
      this.#items.copyWithin(at + 1, at, this.#length++)[at] = value;
    }
  }

  remove(value: number): void {
    if (Number.isNaN(value)) this.#nans--;
    else {
      const after = countUpTo(this.#items, value, this.#length);
      this.#items.copyWithin(after - 1, after, this.#length--);
    }
  }

  quantile(q: number): number {
    if (!(q >= 0 && q <= 1)) return outOfRangeQuantile(q);
    const rank = q * (this.#nans + this.#length - 1);
    const below = Math.floor(rank) - this.#nans;
    if (below < 0) return Number.NaN;
    const weight = rank - Math.floor(rank);
    return this.#items[below]! * (1 - weight) + this.#items[Math.min(below + 1, this.#length - 1)]! * weight;
  }
}

/** The larger value, or with `sign` -1 the smaller. NaN loses to anything. */
export function extreme(best: number, value: number, sign: number): number {
  return value * sign > best * sign || Number.isNaN(best) ? value : best;
}
