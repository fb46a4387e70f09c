import { zeros } from "./scratch.js";
import { corrected, extreme, roundoff } from "./statistics.js";
import type { Windows } from "./windows.js";

/** A few numbers that stand for a run of samples, kept at some index of a shared array. */
interface Summary {
  empty: readonly number[];
  add(state: Float64Array, at: number, sample: number): void;
  /** The result for a window made of two runs, either of which may be empty. */
  read(state: Float64Array, older: number, newer: number, step: number): number;
}

type Bounds = Pick<Windows, "lo" | "hi">;

/**
 * Summarises every window in constant amortised time. A window is split at a pivot: the newer part grows a sample at a
 * time, and each possible older part is summarised once, backwards from the pivot. Nothing is ever subtracted, so a
 * sample that has left the window leaves no trace, be it huge, infinite or NaN.
 */
function slide({ lo, hi }: Bounds, { empty, add, read }: Summary): Float64Array {
  const result = zeros(Float64Array, lo.length);
  const width = empty.length;
  let longest = 0;
  for (let i = 0; i < lo.length; i++) longest = Math.max(longest, hi[i]! - lo[i]!);
  // Slot 0 is the newer part; slot n + 1 is the n samples before the pivot.
  const state = zeros(Float64Array, (longest + 2) * width);
  state.set(empty, width);
  let pivot = -1;
  let next = 0;
  for (let i = 0; i < lo.length; i++) {
    if (lo[i] === hi[i]) continue;
    if (lo[i]! > pivot) {
      pivot = next = hi[i]!;
      for (let j = 0; j < width; j++) state[j] = empty[j]!;
      for (let k = pivot - 1, at = 2 * width; k >= lo[i]!; k--, at += width) {
        for (let j = at; j < at + width; j++) state[j] = state[j - width]!;
        add(state, at, k);
      }
    }
    for (; next < hi[i]!; next++) add(state, 0, next);
    result[i] = read(state, (pivot - lo[i]! + 1) * width, 0, i);
  }
  return result;
}

export function slidingSum(values: ArrayLike<number>, windows: Bounds): Float64Array {
  return slide(windows, {
    empty: [0, 0],
    add(state, at, sample) {
      const sum = state[at]! + values[sample]!;
      state[at + 1]! += roundoff(state[at]!, values[sample]!, sum);
      state[at] = sum;
    },
    read(state, older, newer) {
      const sum = state[older]! + state[newer]!;
      return corrected(sum, roundoff(state[older]!, state[newer]!, sum) + state[older + 1]! + state[newer + 1]!);
    },
  });
}

export function slidingExtreme(values: Float64Array, windows: Bounds, sign: number): Float64Array {
  return slide(windows, {
    empty: [Number.NaN],
    add(state, at, sample) {
      state[at] = extreme(state[at]!, values[sample]!, sign);
    },
    read: (state, older, newer) => extreme(state[older]!, state[newer]!, sign),
  });
}

/** What a window's points (x, y) come to: their means, and the sums of products of their distances from the means. */
type ReadMoments = (meanX: number, meanY: number, xx: number, xy: number, step: number) => number;

const [COUNT, FIRST_X, FIRST_Y, MEAN_X, MEAN_Y, XX, XY] = [0, 1, 2, 3, 4, 5, 6];

/** A run's means are kept relative to its first point, so that large values with a small spread lose no digits. */
export function slidingMoments(xs: Float64Array, ys: Float64Array, windows: Bounds, finish: ReadMoments): Float64Array {
  return slide(windows, {
    empty: [0, 0, 0, 0, 0, 0, 0],
    add(s, at, sample) {
      const n = ++s[at + COUNT]!;
      if (n === 1) {
        s[at + FIRST_X] = xs[sample]!;
        s[at + FIRST_Y] = ys[sample]!;
      }
      const dx = xs[sample]! - s[at + FIRST_X]! - s[at + MEAN_X]!;
      const dy = ys[sample]! - s[at + FIRST_Y]! - s[at + MEAN_Y]!;
      s[at + MEAN_X]! += dx / n;
      s[at + MEAN_Y]! += dy / n;
      s[at + XX]! += (dx * dx * (n - 1)) / n;
      s[at + XY]! += (dx * dy * (n - 1)) / n;
    },
    read(s, older, newer, step) {
      const share = s[newer + COUNT]! / (s[older + COUNT]! + s[newer + COUNT]!);
      const a = share === 1 ? newer : older;
      const b = share === 0 ? older : newer;
      const dx = s[b + FIRST_X]! - s[a + FIRST_X]! + (s[b + MEAN_X]! - s[a + MEAN_X]!);
      const dy = s[b + FIRST_Y]! - s[a + FIRST_Y]! + (s[b + MEAN_Y]! - s[a + MEAN_Y]!);
      const weight = s[older + COUNT]! * share;
      return finish(
        s[a + FIRST_X]! + (s[a + MEAN_X]! + dx * share),
        s[a + FIRST_Y]! + (s[a + MEAN_Y]! + dy * share),
        s[older + XX]! + s[newer + XX]! + dx * dx * weight,
        s[older + XY]! + s[newer + XY]! + dx * dy * weight,
        step,
      );
    },
  });
}
