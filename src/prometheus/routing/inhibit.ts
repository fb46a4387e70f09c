import { groupBy } from "../../base/memo.js";
import { keepLabels, labelKey } from "../promql/labels.js";
import { matchesAll } from "../promql/matchers.js";
import type { Labels } from "../promql/series.js";
import { type AlertInterval, isSent } from "../timeline.js";
import type { Inhibition, RoutingConfig } from "./config.js";

/** The alerts that hold back a target, by one rule, whenever one of them fires. */
export interface Inhibitors {
  rule: Inhibition;
  sources: AlertInterval[];
}

export function isFiring({ firedAt, endedAt }: AlertInterval, at: number): boolean {
  return firedAt !== undefined && firedAt <= at && (endedAt === undefined || at < endedAt);
}

/** Indexes the sources once, and returns the look-up by a target's labels. */
export function indexInhibitors(
  config: RoutingConfig,
  alerts: readonly AlertInterval[],
): (labels: Labels) => Inhibitors[] {
  const lookUps = config.inhibitions.map((rule) => {
    const keyOf = (labels: Labels): string => labelKey(keepLabels(labels, rule.equal));
    const index = (sources: AlertInterval[]): Map<string, AlertInterval[]> =>
      groupBy(sources, ({ labels }) => keyOf(labels));
    const sources = alerts.filter((alert) => isSent(alert) && matchesAll(rule.source, alert.labels));
    // Alerts that match both sides of a rule don't inhibit each other, or themselves.
    const [all, oneSided] = [index(sources), index(sources.filter(({ labels }) => !matchesAll(rule.target, labels)))];
    return (labels: Labels): Inhibitors[] => {
      if (all.size === 0 || !matchesAll(rule.target, labels)) return [];
      const found = (matchesAll(rule.source, labels) ? oneSided : all).get(keyOf(labels));
      return found ? [{ rule, sources: found }] : [];
    };
  });
  return (labels) => lookUps.flatMap((lookUp) => lookUp(labels));
}
