// How deep and how large a parsed value is. Aliases let a short file stand for an endless one.
import { LIMITS } from "./limits.js";
import type { Problem } from "./problem.js";

/** A tool that nests as deep as the limit still fits inside a response or a manifest. */
export const DEEPEST = LIMITS.nesting + 10;

export const TOO_DEEP: Problem = {
  message: `values nest deeper than the limit of ${LIMITS.nesting}`,
  next: "Look for brackets that are never closed, or flatten it.",
};

export const TOO_EXPANDED: Problem = {
  message: `its aliases expand to more than the limit of ${LIMITS.yamlValues} values`,
  next: "Look for an anchor that contains itself, or aliases of aliases many levels deep.",
};

interface Extent {
  size: number;
  height: number;
}

const LEAF = { size: 1, height: 0 };

/** For a value whose parts may be shared. Each part is walked once. */
export function findAliasProblem(root: unknown): Problem | undefined {
  const known = new Map<object, Extent>();
  const extentOf = (value: unknown, depth: number): Extent => {
    if (typeof value !== "object" || value === null) return LEAF;
    if (known.has(value)) return known.get(value)!;
    if (depth > DEEPEST) return { size: 1, height: 1 };
    // Met again before it is done, it contains itself.
    known.set(value, { size: Number.POSITIVE_INFINITY, height: 0 });
    const extent = { size: 1, height: 1 };
    for (const inner of Object.values(value)) {
      const { size, height } = extentOf(inner, depth + 1);
      extent.size += size;
      extent.height = Math.max(extent.height, height + 1);
    }
    known.set(value, extent);
    return extent;
  };
  const { size, height } = extentOf(root, 0);
  return size > LIMITS.yamlValues ? TOO_EXPANDED : height > DEEPEST ? TOO_DEEP : undefined;
}

/** For a value that shares nothing, as from JSON. */
export function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth > DEEPEST || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}
