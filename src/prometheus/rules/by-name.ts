import type { Labels } from "../promql/series.js";

/** The same labels, empty ones included, in an order that doesn't depend on where they came from. */
export function byName(labels: Labels): Labels {
  return Object.fromEntries(Object.entries(labels).sort(([a], [b]) => (a < b ? -1 : 1)));
}
