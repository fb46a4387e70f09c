import { labelValue } from "../../prometheus/promql/labels.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Episode } from "../../prometheus/timeline.js";
import { isNeighbours } from "../../setup/scenario/neighbour.js";
import type { Urgency } from "../../setup/scenario/plan.js";
import { type Fired, roughly } from "./ruling.js";
import type { Policy, Trial } from "./trial.js";

export const URGENCIES = ["page", "ticket"] as const;

/** An in-scope alert that fired during a trial. */
export interface Alert {
  episode: Fired;
  urgency: Urgency | undefined;
  /** If the fault can't be its cause: the same rule, firing without the fault. */
  alsoFired: Fired | undefined;
  /** Its firing notifications, in time order. */
  sent: Trial["timeline"]["notifications"];
}

export function urgencyOf(labels: Labels, policy: Policy): Urgency | undefined {
  return URGENCIES.find((urgency) =>
    Object.entries(policy[urgency].labels).every(([name, values]) => values.includes(labelValue(labels, name))),
  );
}

/** "severity is page or critical" */
export function describeUrgency(urgency: Urgency, policy: Policy): string {
  return Object.entries(policy[urgency].labels)
    .map(([name, values]) => `${name} is ${values.join(" or ")}`)
    .join(" and ");
}

/** The in-scope episodes that were firing at some time between the trial's start and its end. */
export function firedDuring(episodes: readonly Episode[], { start, plan, outOfScope }: Trial): Fired[] {
  return episodes.filter(
    (episode): episode is Fired =>
      (episode.firedAt ?? Infinity) <= start + plan.duration &&
      (episode.endedAt ?? Infinity) > start &&
      !outOfScope.has(episode.rule) &&
      !isNeighbours(episode.labels, plan),
  );
}

/**
 * In the order in which they fired. A rule that fires without the fault proves nothing under any labels: one that
 * fires for every `outcome` gains an alert with each new outcome. Only a change of urgency is news.
 */
export function alertsOf(trial: Trial, policy: Policy): Alert[] {
  const { episodes, notifications } = trial.timeline;
  const fired = firedDuring(episodes, trial).sort((a, b) => a.firedAt - b.firedAt);
  const early = fired.filter(({ firedAt }) => firedAt < onsetOf(trial));
  const kindOf = ({ rule, labels }: Episode): string => `${rule} ${urgencyOf(labels, policy)}`;
  const without = new Map([...early, ...firedDuring(trial.twin, trial)].map((episode) => [kindOf(episode), episode]));
  const alerts = new Map<Episode | undefined, Alert>(
    fired.map((episode) => [
      episode,
      { episode, urgency: urgencyOf(episode.labels, policy), alsoFired: without.get(kindOf(episode)), sent: [] },
    ]),
  );
  for (const notification of notifications.toSorted((a, b) => a.at - b.at)) {
    if (notification.status === "firing") alerts.get(episodes[notification.episode])?.sent.push(notification);
  }
  return [...alerts.values()];
}

export function onsetOf({ start, plan }: Trial): number {
  return start + plan.onset;
}

/** A moment in a trial, for people: "4m after the fault began". */
export function when(at: number, trial: Trial): string {
  const { start, plan } = trial;
  if (at <= start) return "from the start";
  if (plan.disturbances.length === 0) return `${roughly(at - start)} into the run`;
  const onset = plan.disturbances.some(({ kind }) => kind === "fault") ? "the fault began" : "the change";
  const since = at - onsetOf(trial);
  return `${roughly(Math.abs(since))} ${since < 0 ? "before" : "after"} ${onset}`;
}
