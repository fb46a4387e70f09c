import { countUpTo } from "../../base/count-up-to.js";
import { SECOND } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import { labelKey, withLabels } from "../promql/labels.js";
import type { Labels, Series } from "../promql/series.js";
import { ALERTS, ALERTS_FOR_STATE } from "./dependencies.js";
import type { EvaluatedAlert } from "./evaluated-alert.js";
import type { RuleTask } from "./plan.js";

/** A series holds `value` at the evaluations `from` up to `to`. */
interface Plateau {
  labels: Labels;
  from: number;
  to: number;
  value: number;
}

/** ALERTS and ALERTS_FOR_STATE, as a rule writes them at each evaluation that succeeds. */
export function alertSeries(
  { rule, queryOffset }: RuleTask,
  alerts: readonly EvaluatedAlert[],
  succeededAt: readonly number[],
): Series[] {
  if (alerts.length === 0) return [];
  const stamps = Float64Array.from(succeededAt).map((at) => at - queryOffset);
  const plateaus = alerts.flatMap(({ labels, pendingAt, endedAt = Infinity, firedAt = endedAt }): Plateau[] => {
    const [begun, fired, ended] = [pendingAt, firedAt, endedAt].map((time) =>
      countUpTo(stamps, time - queryOffset - 1),
    ) as [number, number, number];
    // Prometheus starts from the rule's own labels, so one that rendered to nothing shows here as its template.
    const named = (more: Labels): Labels => withLabels(rule.labels, { ...labels, ...more });
    return [
      { labels: named({ __name__: ALERTS, alertstate: "pending" }), from: begun, to: fired, value: 1 },
      { labels: named({ __name__: ALERTS, alertstate: "firing" }), from: fired, to: ended, value: 1 },
      { labels: named({ __name__: ALERTS_FOR_STATE }), from: begun, to: ended, value: Math.floor(pendingAt / SECOND) },
    ].filter(({ from, to }) => from < to);
  });
  plateaus.sort((a, b) => a.from - b.from);
  return [...groupBy(plateaus, ({ labels }) => labelKey(labels)).values()].map((parts) => joined(parts, stamps));
}

function joined(parts: Plateau[], stamps: Float64Array): Series {
  const times = new Float64Array(parts.reduce((sum, { from, to }) => sum + to - from, 0));
  const values = new Float64Array(times.length);
  const staleAt: number[] = [];
  let [length, written] = [0, 0];
  for (const [i, part] of parts.entries()) {
    // Alerts that differ only in an `alertstate` label of their own share a series.
    const [from, to] = [Math.max(written, part.from), Math.max(written, part.to)];
    times.set(stamps.subarray(from, to), length);
    values.fill(part.value, length, length + to - from);
    [length, written] = [length + to - from, to];
    if (to < stamps.length && to < (parts[i + 1]?.from ?? Infinity)) staleAt.push(stamps[to]!);
  }
  return { labels: parts[0]!.labels, times: times.subarray(0, length), values: values.subarray(0, length), staleAt };
}
