/** How many of the first `length` sorted entries are at most `limit`. */
export function countUpTo(sorted: ArrayLike<number>, limit: number, length = sorted.length): number {
  let lo = 0;
  for (let hi = length; lo < hi; ) {
    const middle = (lo + hi) >>> 1;
    if (sorted[middle]! <= limit) lo = middle + 1;
    else hi = middle;
  }
  return lo;
}
