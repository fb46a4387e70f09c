// What each receiver got, and how each rule behaved.

import { HOUR } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import { clip, lengthOf, type Period, totalLength } from "../../base/period.js";
import { labelKey } from "../../prometheus/promql/labels.js";
import { findHolds, type Hold } from "../../prometheus/routing/holds.js";
import { offsetAt } from "../../prometheus/routing/zones.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import type { Urgency } from "../../setup/scenario/plan.js";
import { type Message, newsOf, type Outcome } from "./outcome.js";
import type { ReplayedAlert } from "./replay.js";

/** A rule flaps if its alerts came back within an hour of ending, this many times. */
const FLAPS = 3;
const NIGHT = { from: 22, to: 7 };

export interface ReceiverTally {
  name: string;
  pages: number;
  tickets: number;
  /** News of neither urgency. */
  others: number;
  repeats: number;
  /** Pages from 22:00 to 07:00, and on Saturdays and Sundays. */
  atNight: number;
  atWeekends: number;
  /** Its news in each hour of the day. */
  byHour: number[];
  /** How long its alerts fired. The total counts no moment twice. */
  firing: { total: number; median: number; longest: number };
}

export interface RuleTally {
  rule: Rule;
  state: "fires" | "flaps" | "never" | "unknown";
  alerts: ReplayedAlert[];
  pages: number;
  tickets: number;
  firing: number;
  /** How often an alert came back within an hour of ending. */
  returns: number;
}

export const whileFiring = ({ firedAt, endedAt = Infinity }: ReplayedAlert, period: Period): Period =>
  clip({ from: firedAt, to: endedAt }, period);

export function tallyReceivers({ messages, replay, version }: Outcome, zone: string): ReceiverTally[] {
  const byReceiver = groupBy(messages, ({ receiver }) => receiver);
  const listening = [...(version.routing?.receivers.values() ?? [])].filter(
    ({ integrations }) => integrations.length > 0,
  );
  const tallies = listening.map(({ name }): ReceiverTally => {
    const own = byReceiver.get(name) ?? [];
    const news = own.filter((message) => message.news.length > 0);
    const clock = ({ at }: Message): Date => new Date(at + offsetAt(zone, at));
    const pages = news.filter(({ urgency }) => urgency === "page").map(clock);
    const hours = groupBy(news, (message) => clock(message).getUTCHours());
    const periods = [...new Set(own.flatMap(({ firing }) => firing))].map((alert) => whileFiring(alert, replay.period));
    const lengths = periods.map(lengthOf).sort((a, b) => a - b);
    return {
      name,
      pages: pages.length,
      tickets: news.filter(({ urgency }) => urgency === "ticket").length,
      others: news.filter(({ urgency }) => urgency === undefined).length,
      repeats: own.filter((one) => one.news.length + one.resolved.length === 0).length,
      atNight: pages.filter((time) => time.getUTCHours() >= NIGHT.from || time.getUTCHours() < NIGHT.to).length,
      atWeekends: pages.filter((time) => time.getUTCDay() % 6 === 0).length,
      byHour: Array.from({ length: 24 }, (_, hour) => hours.get(hour)?.length ?? 0),
      firing: { total: totalLength(periods), median: lengths[lengths.length >> 1] ?? 0, longest: lengths.at(-1) ?? 0 },
    };
  });
  return tallies.sort((a, b) => b.pages - a.pages || b.tickets - a.tickets || b.others - a.others);
}

export function tallyRules(outcome: Outcome): RuleTally[] {
  const { version, replay } = outcome;
  const byRule = groupBy(outcome.alerts, ({ rule }) => rule);
  const counts = (urgency: Urgency): Map<number, number[]> =>
    groupBy(
      newsOf(outcome, urgency).flatMap(({ news }) => [...new Set(news.map(({ rule }) => rule))]),
      (index) => index,
    );
  const [pages, tickets] = [counts("page"), counts("ticket")];
  const tallies = version.ruleSet.rules
    .filter(({ kind }) => kind === "alert")
    .map((rule): RuleTally => {
      const alerts = byRule.get(rule.index) ?? [];
      const returns = [...groupBy(alerts, ({ labels }) => labelKey(labels)).values()].flatMap((same) =>
        same.filter(({ firedAt }, i) => i > 0 && firedAt - same[i - 1]!.endedAt! <= HOUR),
      ).length;
      const isBlind = replay.blindSpots.some((spot) => spot.alerts?.includes(rule.name) ?? true);
      return {
        rule,
        state: returns >= FLAPS ? "flaps" : alerts.length > 0 ? "fires" : isBlind ? "unknown" : "never",
        alerts,
        pages: pages.get(rule.index)?.length ?? 0,
        tickets: tickets.get(rule.index)?.length ?? 0,
        firing: totalLength(alerts.map((alert) => whileFiring(alert, replay.period))),
        returns,
      };
    });
  return tallies.sort((a, b) => b.pages - a.pages || b.tickets - a.tickets || b.alerts.length - a.alerts.length);
}

/** `no_message`: it ended before its group's timer ticked, or its receiver has no integration, or the message failed. */
export type Unheard = Hold["kind"] | "dropped" | "no_message";

/** Why no receiver heard of an alert. */
export function unheardAlerts({ alerts, heard, replay, version }: Outcome): Map<ReplayedAlert, Unheard> {
  const unheard = alerts.filter((alert) => !heard.has(alert));
  const holds =
    version.routing && unheard.length > 0 ? findHolds(version.routing, replay.alerts, replay.period.to) : [];
  const kinds = new Map(holds.map(({ alert, kind }) => [alert, kind]));
  return new Map(unheard.map((alert) => [alert, alert.droppedBy ? "dropped" : (kinds.get(alert) ?? "no_message")]));
}
