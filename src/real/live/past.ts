// The healthy past of a live run, as Prometheus would have stored it.

import type { Monitoring } from "../../check/run/monitoring.js";
import { measure } from "../../model/metrics/measure.js";
import type { Recording } from "../../model/recording.js";
import type { Series } from "../../prometheus/promql/series.js";
import type { Store } from "../../prometheus/promql/store.js";
import { evaluateRules } from "../../prometheus/rules/evaluate.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import type { Config } from "../../setup/config/config.js";
import { RESEND_DELAY } from "../stack/stack.js";

export interface Past {
  /** The scraped series, the recorded ones and ALERTS, up to the scenario's start. */
  store: Store;
  /** How long Prometheus must have run by then, to have taken over the alerts that are pending or firing. */
  takeOver: number;
}

/** It restores an alert's state after its group's second evaluation, and acts on it at the third. */
const EVALUATIONS_TO_TAKE_OVER = 3;

/**
 * Prometheus starts `lead` before the scenario does, and already evaluates rules then. So the past reaches that much
 * further back, and forward to `origin`. `others` gives the past of the team's own exporters.
 */
export function buildPast(
  healthy: Recording,
  config: Config,
  { ruleSet, only, past }: Monitoring,
  { origin, lead }: { origin: number; lead: number },
  others: (reach: Monitoring["past"]) => Series[],
): Past {
  const reach = (name: string): number | undefined => {
    const needed = past(name);
    return needed && needed + lead;
  };
  const scraped = measure({ ...healthy, duration: 0 }, healthy, config, { epoch: origin, phase: 0, past: reach });
  const { intervals, externalLabels, queryOffset } = config;
  // A group with a query offset writes its sample for the start that much later.
  const end = origin + Math.max(0, ...ruleSet.groups.map((group) => group.queryOffset ?? queryOffset ?? 0));
  const options = { start: origin - lead, end, phase: origin, interval: intervals.evaluation };
  const { store, alerts } = evaluateRules(ruleSet, [...scraped, ...others(reach)], {
    ...options,
    externalLabels,
    queryOffset,
    only,
  });
  const takeOverOf = ({ group: { interval = intervals.evaluation } }: Rule): number =>
    Math.max(EVALUATIONS_TO_TAKE_OVER * interval, RESEND_DELAY + interval);
  const active = alerts.filter(({ endedAt }) => endedAt === undefined);
  return { store, takeOver: Math.max(0, ...active.map(({ rule }) => takeOverOf(ruleSet.rules[rule]!))) };
}

/** A sample that one group writes for another is stamped a little late, and none may lie past the start. */
export function samplesUntil(store: Store, origin: number): Series[] {
  return store.all().map(({ labels, times, values }) => {
    const count = times.findLastIndex((time) => time <= origin) + 1;
    return { labels, times: times.subarray(0, count), values: values.subarray(0, count) };
  });
}
