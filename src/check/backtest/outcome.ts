// Whom the routes would have told of a replay's alerts.

import { HOUR } from "../../base/duration.js";
import { memo } from "../../base/memo.js";
import { labelKey } from "../../prometheus/promql/labels.js";
import type { Route } from "../../prometheus/routing/config.js";
import { flushes } from "../../prometheus/routing/dispatch.js";
import { isFiring } from "../../prometheus/routing/inhibit.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import { isSent } from "../../prometheus/timeline.js";
import type { Urgency } from "../../setup/scenario/plan.js";
import { URGENCIES, urgencyOf } from "../judge/alerts.js";
import type { Policy } from "../judge/record.js";
import type { Replay, ReplayedAlert, Version } from "./replay.js";

/** What one receiver is sent at once. */
export interface Message {
  at: number;
  /** Without routes, each alert is a message to nobody in particular. */
  receiver: string | undefined;
  firing: ReplayedAlert[];
  resolved: ReplayedAlert[];
  /** The firing alerts that the receiver had not been told of. If there are none, the message is a repeat. */
  news: ReplayedAlert[];
  /** The highest among the news. */
  urgency: Urgency | undefined;
  /** Another receiver had the same news already, with the same urgency. */
  isCopy: boolean;
  /** Why it may not have been delivered. */
  problem: StackProblem | undefined;
}

export interface Outcome {
  version: Version;
  replay: Replay;
  /** Those that fired at some time in the period. */
  alerts: ReplayedAlert[];
  /** Those that were delivered in the period, in order. */
  messages: Message[];
  /** The alerts that some receiver heard of, also before the period. */
  heard: Set<ReplayedAlert>;
}

/** If the config names a receiver for one urgency only, all that it gets has that urgency. Otherwise labels decide. */
export function urgencyAt(
  receiver: string | undefined,
  alert: ReplayedAlert,
  policy: Policy & { others?: Policy[] },
): Urgency | undefined {
  const policies = [policy, ...(policy.others ?? [])];
  const named = URGENCIES.filter((urgency) =>
    policies.some(({ [urgency]: own }) => own.receiverNamed && Object.values(own.receiver).includes(receiver!)),
  );
  return named.length === 1
    ? named[0]
    : URGENCIES.find((urgency) => policies.some((one) => urgencyOf(alert.labels, one) === urgency));
}

type Sent = Omit<Message, "urgency" | "isCopy">;

function* routed({ routing }: Version, { alerts, period }: Replay): Generator<Sent> {
  if (!routing) {
    for (const alert of alerts.filter(isSent))
      yield {
        at: alert.firedAt,
        receiver: undefined,
        firing: [alert],
        resolved: [],
        news: [alert],
        problem: undefined,
      };
    return;
  }
  const toldBy = memo((_: Route) => new Set<string>());
  for (const { at, route, alerts: grouped, sent } of flushes(routing, alerts, period.to)) {
    const told = toldBy(route);
    const delivered = sent.filter((one) => one.delivered);
    const [firing, resolved] = ["firing", "resolved"].map((status) =>
      delivered.filter((one) => one.status === status).map(({ alertIndex }) => alerts[alertIndex]!),
    ) as [ReplayedAlert[], ReplayedAlert[]];
    const news = firing.filter(({ labels }) => !told.has(labelKey(labels)));
    // An alert that ends and fires again between two ticks has never stopped, for all that its receiver can tell.
    const goOn = new Set(grouped.filter(({ interval }) => isFiring(interval, at)).map(({ identity }) => identity));
    for (const { interval, identity } of grouped) if (!goOn.has(identity)) told.delete(labelKey(interval.labels));
    for (const { labels } of news) told.add(labelKey(labels));
    if (delivered[0]) yield { at, receiver: route.receiver, firing, resolved, news, problem: delivered[0].problem };
  }
}

export function outcomeOf(version: Version, replay: Replay, policy: Policy): Outcome {
  const { from } = replay.period;
  const counted = memo((_: Urgency | undefined) => new Set<ReplayedAlert>());
  const messages = [...routed(version, replay)]
    .sort((a, b) => a.at - b.at)
    .map((sent): Message => {
      const urgencies = sent.news.map((alert) => urgencyAt(sent.receiver, alert, policy));
      const urgency = URGENCIES.find((one) => urgencies.includes(one));
      const own = sent.news.filter((_, i) => urgencies[i] === urgency);
      const isCopy = own.length > 0 && own.every((alert) => counted(urgency).has(alert));
      for (const alert of own) counted(urgency).add(alert);
      return { ...sent, urgency, isCopy };
    });
  const heard = new Set(messages.flatMap(({ firing }) => firing));
  return {
    version,
    replay,
    alerts: replay.alerts.filter(({ endedAt = Infinity }) => endedAt > from).sort((a, b) => a.firedAt - b.firedAt),
    messages: messages.filter(({ at }) => at >= from),
    heard,
  };
}

/** The pages or the tickets: those of one receiver, or else all, with each counted once. */
export function newsOf({ messages }: Outcome, urgency: Urgency, receiver?: string): Message[] {
  return messages.filter(
    (message) =>
      message.urgency === urgency && (receiver === undefined ? !message.isCopy : message.receiver === receiver),
  );
}

/**
 * The pages or tickets of `one` for which `other` has no counterpart: an alert that it told of with that urgency, which
 * fired meanwhile. Another rule's must have begun at about the same time, or one that fires for days would match all.
 */
export function newsOnlyIn(one: Outcome, other: Outcome, urgency: Urgency, policy: Policy): Message[] {
  const strongEnough = URGENCIES.slice(0, URGENCIES.indexOf(urgency) + 1);
  const isTold = (receiver: string | undefined) => (alert: ReplayedAlert) =>
    strongEnough.includes(urgencyAt(receiver, alert, policy)!);
  const told = [...new Set(other.messages.flatMap(({ receiver, firing }) => firing.filter(isTold(receiver))))];
  const isMatched = ({ name, firedAt, endedAt = Infinity }: ReplayedAlert): boolean =>
    told.some(
      (alert) =>
        alert.firedAt <= endedAt &&
        (alert.endedAt ?? Infinity) >= firedAt &&
        (alert.name === name || alert.firedAt >= firedAt - HOUR),
    );
  return newsOf(one, urgency).filter(({ news }) => !news.some(isMatched));
}
