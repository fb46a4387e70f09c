import { distance } from "fastest-levenshtein";

const SUFFIXES = /(_(total|seconds|bytes|bucket|count|sum))+$/;

/** A metric's name without its unit and type. */
export function metricStem(name: string): string {
  return name.replace(SUFFIXES, "");
}

/** A letter or two, or a forgotten suffix. Names that differ in a number are siblings. */
export function isTypo(typed: string, meant: string): boolean {
  if (typed.replace(/[-_]?\d+/g, "") === meant.replace(/[-_]?\d+/g, "")) return false;
  return isNear(typed, meant) || metricStem(typed) === metricStem(meant);
}

export function isNear(typed: string, meant: string): boolean {
  return distance(typed, meant) <= Math.min(2, meant.length - 2, Math.ceil(meant.length / 4));
}
