// Has promtool run an alerting rule (its `for`, labels, annotations and limit) on what its expression returned.

import { SECOND } from "../../base/duration.js";
import { dropLabels, labelKey } from "../../prometheus/promql/labels.js";
import { groupBy } from "../../prometheus/promql/memo.js";
import type { Labels, Series } from "../../prometheus/promql/series.js";
import { ALERTS, ALERTS_FOR_STATE } from "../../prometheus/rules/dependencies.js";
import { OutputSeries, type Sample } from "../../prometheus/rules/output-series.js";
import type { RuleOptions, RuleTask } from "../../prometheus/rules/plan.js";
import { promtoolInput, sliceSeries } from "./input.js";
import type { PromtoolJob, PromtoolOutput } from "./process.js";
import { refuseRule } from "./queries.js";

/** Marks the input series, which keep their own names for the templates' sake. */
const MARK = "firedrill_result";

export interface PrintedAlert {
  labels: Labels;
  annotations?: Labels;
  pendingAt: number;
  firedAt?: number;
  endedAt?: number;
}

/** `results` holds the expression's samples at each evaluation. */
export function alertJob({ rule, grid }: RuleTask, results: Sample[][], options: RuleOptions): PromtoolJob {
  if (
    Object.values(rule.templates)
      .flat()
      .some(([, template]) => template.asksPrometheus)
  ) {
    refuseRule(rule, "one of its templates calls query, now, externalURL or pathPrefix");
  }
  const written = new OutputSeries();
  for (const [i, samples] of results.entries()) {
    written.write(
      i * grid.step,
      samples.map(({ labels, value }) => ({ labels: { ...labels, [MARK]: "1" }, value })),
    );
  }
  const times = results.map((_, i) => i * grid.step);
  const definition = {
    alert: rule.name,
    expr: `label_replace({${MARK}="1"}, "${MARK}", "", "", "")`,
    for: `${rule.holdFor}ms`,
    ...(rule.keepFiringFor > 0 && { keep_firing_for: `${rule.keepFiringFor}ms` }),
    labels: rule.labels,
    annotations: rule.annotations,
  };
  return {
    evaluationInterval: grid.step,
    group: { name: rule.group.name, limit: rule.group.limit, rules: [definition] },
    test: {
      ...promtoolInput(
        written.series().map((series) => sliceSeries(series)),
        0,
      ),
      external_labels: options.externalLabels,
      external_url: options.externalUrl,
      alert_rule_test: times.map((at) => ({ alertname: rule.name, eval_time: `${at}ms` })),
    },
    queries: times.map((at) => ({ expr: `{__name__=~"${ALERTS}|${ALERTS_FOR_STATE}", ${MARK}=""}`, at })),
  };
}

export function readAlerts(
  { rule, grid, queryOffset }: RuleTask,
  { answers, firing }: PromtoolOutput,
): { alerts: PrintedAlert[]; series: Series[] } {
  const written = new OutputSeries();
  const alerts: PrintedAlert[] = [];
  const firingAt = groupBy(firing, ({ at }) => grid.start + at);
  let active = new Map<string, PrintedAlert>();
  for (const [i, answer] of answers.entries()) {
    if (typeof answer === "string") refuseRule(rule, answer);
    const at = grid.start + i * grid.step;
    const states = answer.filter(({ labels }) => labels.__name__ === ALERTS_FOR_STATE);
    for (const state of states) state.value += Math.floor(grid.start / SECOND);
    written.write(at - queryOffset, answer);
    const before = active;
    active = new Map(
      states.map((state) => {
        // In these series, a label that rendered to nothing shows as its template.
        const unrendered = Object.keys(rule.labels).filter(
          (name) => rule.labels[name]!.includes("{{") && rule.labels[name] === state.labels[name],
        );
        const labels = dropLabels(state.labels, ["__name__", ...unrendered]);
        return [labelKey(labels), before.get(labelKey(labels)) ?? { labels, pendingAt: at }];
      }),
    );
    for (const [key, alert] of active) if (!before.has(key)) alerts.push(alert);
    for (const [key, alert] of before) if (!active.has(key)) alert.endedAt = at;
    for (const { labels, annotations } of firingAt.get(at) ?? []) {
      const alert = active.get(labelKey(labels))!;
      alert.firedAt ??= at;
      alert.annotations ??= annotations;
    }
  }
  return { alerts, series: written.series() };
}
