// What Alertmanager's own state says of the messages that nobody showed us.

import { labelKey } from "../../prometheus/promql/labels.js";
import { route } from "../../prometheus/routing/dispatch.js";
import type { Episode } from "../../prometheus/timeline.js";
import type { Heard } from "../stack/pager.js";
import type { Held } from "./alert-watch.js";
import type { Evidence } from "./evidence.js";
import type { Survey } from "./survey.js";

/** The silences that kept it back, but for the drill's own. */
export function foreignSilences({ silencedBy }: Held, { ownSilence }: Evidence): string[] {
  return silencedBy.filter((id) => id !== ownSilence);
}

/** Each alert that it held and didn't suppress is due at the receivers that it named, when its group's timers say. */
export function dueMessages({ routing }: Survey, evidence: Evidence): Heard[] {
  if (!routing) return [];
  const free = evidence.watch.held.filter(
    (held) => held.inhibitedBy.length === 0 && foreignSilences(held, evidence).length === 0,
  );
  const episodes: (Episode & { receivers: string[] })[] = [];
  for (const { labels, receivers, from, to } of free) {
    const same = episodes.find((one) => one.endedAt === from && labelKey(one.labels) === labelKey(labels));
    const name = labels.alertname ?? "";
    if (same) same.endedAt = to;
    else
      episodes.push({ rule: 0, name, labels, annotations: {}, pendingAt: from, firedAt: from, endedAt: to, receivers });
  }
  // It has already told us what it inhibits.
  return route({ ...routing, inhibitions: [] }, episodes, evidence.end).flatMap(({ episode, ...message }) => {
    const { labels, receivers } = episodes[episode]!;
    return message.status === "firing" && receivers.includes(message.receiver) ? { ...message, labels } : [];
  });
}
