// The server that holds the history, and what it tells of how the rules are evaluated.

import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { SECOND } from "../../base/duration.js";
import type { Version } from "../../check/backtest/replay.js";
import { describeEvaluator, type Evaluator } from "../../prometheus/api/evaluator.js";
import { type Api, ApiError, callApi, NoAnswer } from "../../prometheus/api/request.js";
import { readRelabelling } from "../../prometheus/config/relabelling.js";
import { durationField, textMap } from "../../prometheus/files/fields.js";
import type { RuleGroup } from "../../prometheus/rules/rule-set.js";
import type { Config } from "../../setup/config/config.js";
import { HistorySource } from "./source.js";

export interface Server extends Evaluator {
  source: HistorySource;
  /** So that a wrong address or token gets one message, and no more requests. */
  whyUnreachable: string | undefined;
}

async function tryQuery(api: Api): Promise<string | undefined> {
  const ask = () =>
    callApi(api, "/api/v1/query", z.object({ status: z.literal("success") }), { query: { query: "vector(1)" } });
  return ask()
    .catch(async (error) => (error instanceof NoAnswer ? Promise.reject(error) : sleep(SECOND).then(ask)))
    .then(
      () => undefined,
      (error) => (error instanceof ApiError ? error.message : Promise.reject(error)),
    );
}

export async function connect(api: Api): Promise<Server> {
  const [evaluator, whyUnreachable] = await Promise.all([describeEvaluator(api), tryQuery(api)]);
  const { config } = evaluator;
  const externalLabels = config ? textMap(config.at("global", "external_labels")) : {};
  const kind = !config ? "store" : config.at("scrape_configs").value ? "scraper" : "receiver";
  return { ...evaluator, whyUnreachable, source: new HistorySource(api, externalLabels, kind) };
}

/** Where the config names no prometheus.yml, the running one stands in for it. */
export function withRunningSettings(config: Config, { config: running, source }: Server): Config {
  const { stack, intervals, externalLabels, major } = config;
  if (!running || stack.file !== undefined || stack.hasRulesElsewhere) return config;
  const setting = (name: string): number | undefined => durationField(running.at("global", name));
  const evaluation = stack.intervals.evaluation ?? setting("evaluation_interval") ?? intervals.evaluation;
  return {
    ...config,
    intervals: { ...intervals, evaluation },
    queryOffset: config.queryOffset ?? setting("rule_query_offset"),
    externalLabels: { ...source.externalLabels, ...externalLabels },
    alertRelabelling: readRelabelling(running.at("alerting", "alert_relabel_configs"), major),
  };
}

/** The phase at which the server evaluates each group that it runs, so that a replay uses the same moments. */
export function groupPhases({ groups }: Server, { ruleSet, config }: Version): Map<RuleGroup, number> {
  return new Map(
    ruleSet.groups.flatMap((group) => {
      const interval = group.interval ?? config.intervals.evaluation;
      const running = groups.find((one) => one.name === group.name && one.interval === interval);
      // An evaluation starts a little after its moment, by a time that varies. Rounding keeps two replays alike.
      const grain = Math.min(SECOND, Math.ceil(interval / 20));
      return running ? [[group, Math.floor((running.lastEvaluation % interval) / grain) * grain] as const] : [];
    }),
  );
}
