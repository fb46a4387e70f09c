// The files may hold several ways from the server to a receiver: targets whose labels differ, and Alertmanagers that
// get different alerts. A config has the first of each.

import { memo } from "../../base/memo.js";
import type { Place } from "../../base/problem.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Config } from "./config.js";

export type Variant = { config: Config; place: Place } & (
  | { kind: "target"; labels: Labels }
  | { kind: "alertmanager"; name: string }
);

/** None if there is only one way. A target's variant has one for each Alertmanager in turn. */
export const variantsOf = memo((config: Config): Variant[] => {
  const { targets, alertmanagers, metrics } = config;
  if (targets.length > 1) {
    return targets.map(({ labels, instances, place }) => ({
      kind: "target",
      labels,
      place,
      config: { ...config, targets: [], metrics: { ...metrics, target: labels, instances } },
    }));
  }
  if (alertmanagers.length < 2) return [];
  return alertmanagers.map(({ name, place, relabelling }) => ({
    kind: "alertmanager",
    name,
    place,
    config: { ...config, alertmanagers: [], alertRelabelling: relabelling },
  }));
}, new WeakMap());
