// Tries edits on real history. Only the rules that an edit changes are read for, and each of them once.

import { groupBy, memo } from "../../base/memo.js";
import type { Period } from "../../base/period.js";
import { type EditEffect, judgeNoise } from "../../check/backtest/noise.js";
import { type Outcome, outcomeOf } from "../../check/backtest/outcome.js";
import type { BlindSpot, ReplayedAlert, Version } from "../../check/backtest/replay.js";
import { definitionOf } from "../../prometheus/rules/definition.js";
import { rulesReadBy } from "../../prometheus/rules/dependencies.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import { type ReplayOptions, replayHistory } from "./replay.js";
import { type Server, withRunningSettings } from "./server.js";

/** Equal for two alerting rules that must give the same alerts. */
function signatureOf(ruleSet: RuleSet, alert: Rule): string {
  const parts = [alert, ...rulesReadBy(ruleSet, alert)].map((rule) => [
    definitionOf(rule),
    rule.group.name,
    rule.group.interval,
    rule.group.queryOffset,
  ]);
  return JSON.stringify(parts);
}

export class HistoryTrials {
  readonly #known = new Map<string, { alerts: ReplayedAlert[]; blindSpots: BlindSpot[] }>();

  constructor(
    private readonly server: Server,
    private readonly period: Period,
    private readonly onProgress?: ReplayOptions["onProgress"],
  ) {}

  readonly #outcomeOf = memo(async (given: Version): Promise<Outcome> => {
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

  async try(before: Version, after: Version): Promise<EditEffect> {
    const unchanged = new Set(before.ruleSet.rules.map((rule) => signatureOf(before.ruleSet, rule)));
    const changed = after.ruleSet.rules.filter((rule) => !unchanged.has(signatureOf(after.ruleSet, rule)));
    const names = changed.map(({ name }) => name);
    return judgeNoise(await this.#outcomeOf(before), await this.#outcomeOf(after), names);
  }
}
