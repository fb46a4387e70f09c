// Would someone looking at a panel see the fault?
import type { Column } from "../../prometheus/promql/column.js";
import { labelKey } from "../../prometheus/promql/labels.js";
import type { Labels } from "../../prometheus/promql/series.js";

/** The share of the panel's scale by which a line must move. */
const VISIBLE = 0.05;

interface Movement {
  labels: Labels;
  healthy: number;
  faulty: number;
}

/**
 * The clearest difference between what a query draws during the fault and in the healthy run. It must stand out against the
 * largest value drawn, and against the line's own healthy swing. Where nothing is drawn, the line counts as 0.
 */
export function clearestMovement(faulty: readonly Column[], healthy: readonly Column[]): Movement | undefined {
  const [run, healthyRun] = [faulty, healthy].map(
    (columns) => new Map(columns.map((column) => [labelKey(column.labels), drawn(column)])),
  );
  const largest = (line: Float64Array): number => line.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const scale = [...run!.values(), ...healthyRun!.values()].reduce((most, line) => Math.max(most, largest(line)), 0);
  let clearest: Movement | undefined;
  let distance = scale * VISIBLE;
  for (const { labels, values } of [...faulty, ...healthy]) {
    const [during = new Float64Array(values.length), usual = new Float64Array(values.length)] = [run, healthyRun].map(
      (lines) => lines!.get(labelKey(labels)),
    );
    const swing = usual.reduce((a, b) => Math.max(a, b)) - usual.reduce((a, b) => Math.min(a, b));
    during.forEach((value, step) => {
      const moved = Math.abs(value - usual[step]!);
      if (moved <= distance || moved <= swing) return;
      distance = moved;
      clearest = { labels, healthy: usual[step]!, faulty: value };
    });
  }
  return clearest;
}

function drawn({ values, present }: Column): Float64Array {
  return values.map((value, step) => (present[step] && Number.isFinite(value) ? value : 0));
}
