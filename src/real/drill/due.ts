// What Alertmanager's own state says of the messages that nobody showed us.

import { labelKey } from "../../prometheus/promql/labels.js";
import { route } from "../../prometheus/routing/dispatch.js";
import type { AlertInterval } from "../../prometheus/timeline.js";
import type { ReceivedNotification } from "../stack/pager.js";
import type { AlertmanagerState } from "./alert-watch.js";
import type { DrillEvidence } from "./evidence.js";
import type { Preflight } from "./preflight.js";

/** The silences that kept it back, but for the drill's own. */
export function foreignSilences({ silencedBy }: AlertmanagerState, { ownSilence }: DrillEvidence): string[] {
  return silencedBy.filter((id) => id !== ownSilence);
}

/** Each alert that it held and didn't suppress is due at the receivers that it named, when its group's timers say. */
export function dueMessages({ routing }: Preflight, evidence: DrillEvidence): ReceivedNotification[] {
  if (!routing) return [];
  const free = evidence.watch.held.filter(
    (held) => held.inhibitedBy.length === 0 && foreignSilences(held, evidence).length === 0,
  );
  const alerts: (AlertInterval & { receivers: string[] })[] = [];
  for (const { labels, receivers, from, to } of free) {
    const same = alerts.find((one) => one.endedAt === from && labelKey(one.labels) === labelKey(labels));
    const name = labels.alertname ?? "";
    if (same) same.endedAt = to;
    else
      alerts.push({ rule: 0, name, labels, annotations: {}, pendingAt: from, firedAt: from, endedAt: to, receivers });
  }
  // It has already told us what it inhibits.
  return route({ ...routing, inhibitions: [] }, alerts, evidence.end).flatMap(
    ({ alertIndex, at, receiver, status }) => {
      const { labels, receivers } = alerts[alertIndex]!;
      // Whether it renders is decided later, with its annotations.
      const delivered = routing.receivers.get(receiver)!.integrations.length > 0;
      return status === "firing" && receivers.includes(receiver) ? { at, receiver, status, labels, delivered } : [];
    },
  );
}
