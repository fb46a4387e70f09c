// Tries edits on real history. Only the rules that an edit changes are read for, and each of them once.

import { DAY } from "../../base/duration.js";
import { joined, lengthOf, overlap, type Period } from "../../base/period.js";
import { judgeBudgets } from "../../check/backtest/budget.js";
import { judgeIncident, spanOf } from "../../check/backtest/incident.js";
import { type Message, newsOf, newsOnlyIn, type Outcome, outcomeOf } from "../../check/backtest/outcome.js";
import type { BlindSpot, ReplayedAlert, Version } from "../../check/backtest/replay.js";
import { whileFiring } from "../../check/backtest/tally.js";
import { URGENCIES } from "../../check/judge/alerts.js";
import { groupBy, memo } from "../../prometheus/promql/memo.js";
import { rulesReadBy } from "../../prometheus/rules/dependencies.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import { type ReplayOptions, replayHistory } from "./replay.js";
import { type Server, withRunningSettings } from "./server.js";

/** One unexplained notification a week may be a real fault that went unnoticed, unless it lasts this share of the time. */
const WEEK = 7 * DAY;
const LONGEST_SHARE = 0.02;

export interface Trial {
  /** Why the edits are turned down, if they are. */
  harm: "often" | "long" | "budget" | { incident: string } | undefined;
  /** The pages and tickets that they add, outside the listed incidents. */
  added: Message[];
  /** For how long the alerts of those fired. */
  firing: number;
  /** What keeps the changed rules from being tried on the whole period. */
  blindSpots: BlindSpot[];
}

/** Equal for two alerting rules that must give the same alerts. */
function signatureOf(ruleSet: RuleSet, alert: Rule): string {
  const parts = [alert, ...rulesReadBy(ruleSet, alert)].map(({ name, text, holdFor, keepFiringFor, labels, group }) => [
    ...[name, text, holdFor, keepFiringFor, labels],
    ...[group.name, group.interval, group.queryOffset, group.limit],
  ]);
  return JSON.stringify(parts);
}

export class NoiseTrials {
  readonly #known = new Map<string, { alerts: ReplayedAlert[]; blindSpots: BlindSpot[] }>();

  constructor(
    private readonly server: Server,
    readonly period: Period,
    private readonly onProgress?: ReplayOptions["onProgress"],
  ) {}

  readonly outcomeOf = memo(async (given: Version): Promise<Outcome> => {
    const version = { ...given, config: withRunningSettings(given.config, this.server) };
    const { ruleSet, config } = version;
    const signatures = new Map(
      ruleSet.rules.filter(({ kind }) => kind === "alert").map((rule) => [rule, signatureOf(ruleSet, rule)]),
    );
    const fresh = [...signatures.keys()].filter((rule) => !this.#known.has(signatures.get(rule)!));
    if (fresh.length > 0) {
      const options = { only: (rule: Rule) => fresh.includes(rule), onProgress: this.onProgress };
      const { alerts, blindSpots } = (await replayHistory(this.server, [version], this.period, options))[0]!;
      const byRule = groupBy(alerts, ({ rule }) => rule);
      for (const rule of fresh)
        this.#known.set(signatures.get(rule)!, {
          alerts: byRule.get(rule.index) ?? [],
          blindSpots: blindSpots.filter((spot) => spot.alerts?.includes(rule.name) ?? true),
        });
    }
    const parts = [...signatures].map(([{ index }, signature]) => ({ index, ...this.#known.get(signature)! }));
    const alerts = parts.flatMap(({ index, alerts }) => alerts.map((alert) => ({ ...alert, rule: index })));
    const blindSpots = [...new Set(parts.flatMap((part) => part.blindSpots))];
    const replay = { period: this.period, alerts, blindSpots, acceptedHoles: [], unmatched: new Map(), borrowed: [] };
    return outcomeOf(version, replay, config);
  }, new WeakMap());

  async try(before: Version, after: Version): Promise<Trial> {
    const [old, now] = [await this.outcomeOf(before), await this.outcomeOf(after)];
    const { config } = before;
    const { incidents = [], budget = [] } = config.backtest ?? {};
    const firingOf = (alert: ReplayedAlert): Period => whileFiring(alert, this.period);
    const isUnexplained = ({ firedAt }: ReplayedAlert): boolean =>
      !incidents.some((incident) => overlap({ from: firedAt, to: firedAt }, spanOf(incident, config)));
    const added = URGENCIES.flatMap((urgency) => newsOnlyIn(now, old, urgency, config)).filter(({ news }) =>
      news.some(isUnexplained),
    );

    // An alert that fires all through has no notification to count, and one that flaps in a long outage has none that is new.
    const toldFor = ({ alerts, heard }: Outcome): number =>
      joined(alerts.filter((alert) => heard.has(alert) && isUnexplained(alert)).map(firingOf)).reduce(
        (sum, one) => sum + lengthOf(one),
        0,
      );
    const byRule = (outcome: Outcome) => groupBy(outcome.alerts, ({ name }) => name);
    const [was, is] = [byRule(old), byRule(now)];
    const longer = [...is].map(
      ([name, alerts]) => toldFor({ ...now, alerts }) - toldFor({ ...old, alerts: was.get(name) ?? [] }),
    );
    const firing = Math.max(0, ...longer);
    const countIn = (outcome: Outcome): number =>
      URGENCIES.flatMap((urgency) => newsOf(outcome, urgency)).filter(({ news }) => news.some(isUnexplained)).length;
    const allowed = Math.max(1, Math.floor(lengthOf(this.period) / WEEK));
    const spent = judgeBudgets(budget, old);
    const lost = incidents.find(
      (one) => judgeIncident(one, old, config).status === "pass" && judgeIncident(one, now, config).status !== "pass",
    );
    const harms: [unknown, Trial["harm"]][] = [
      [lost, lost && { incident: lost.name }],
      [added.length > allowed || countIn(now) - countIn(old) > 3 * allowed, "often"],
      [firing > LONGEST_SHARE * lengthOf(this.period), "long"],
      [judgeBudgets(budget, now).some(({ count, most }, i) => count > Math.max(most, spent[i]!.count)), "budget"],
    ];
    const unchanged = new Set(before.ruleSet.rules.map((rule) => signatureOf(before.ruleSet, rule)));
    const changed = after.ruleSet.rules
      .filter((rule) => !unchanged.has(signatureOf(after.ruleSet, rule)))
      .map(({ name }) => name);
    const blindSpots = now.replay.blindSpots.filter(
      ({ alerts }) => changed.length === 0 || (alerts?.some((name) => changed.includes(name)) ?? true),
    );
    return { harm: harms.find(([applies]) => applies)?.[1], added, firing, blindSpots };
  }
}
