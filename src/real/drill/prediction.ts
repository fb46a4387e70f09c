// What the simulation makes of the same scenario, for the report, and for what a proxy hides from the server.

import { InputError } from "../../base/problem.js";
import { virtualBackend } from "../../check/run/backend.js";
import { loadMonitoring, type Monitoring } from "../../check/run/monitoring.js";
import { refuseUnknownNames } from "../../check/run/names.js";
import { DEFAULT_SEED } from "../../check/run/prepare.js";
import { TimingSearch } from "../../check/run/timing-search.js";
import type { Protocol } from "../../mcp/protocol/versions.js";
import { groupBy } from "../../prometheus/promql/memo.js";
import { parseRules } from "../../prometheus/rules/load.js";
import { planRuns } from "../../setup/scenario/runs.js";
import type { Prediction, Preflight } from "./preflight.js";
import type { StackRule } from "./stack-rules.js";

/** A config that can't be simulated stops no drill. */
export async function predict(preflight: Preflight): Promise<Prediction> {
  const { scenario, config } = preflight.options;
  const protocols = [preflight.drillPlan.plan.protocol as Protocol];
  let whyNoRun = config.usesReferenceRules ? "the config names no `rules`" : undefined;
  const attempt = async <T>(work: () => T | Promise<T>): Promise<T | undefined> => {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      whyNoRun ??= error.problems[0]!.message;
      return undefined;
    }
  };
  const [run] = (await attempt(() => planRuns([scenario], { ...config, protocols }, DEFAULT_SEED))) ?? [];
  if (!run) return { whyNoRun };
  const ofFiles = await attempt(() => {
    if (config.usesReferenceRules) return undefined;
    const monitoring = loadMonitoring(config, [run.plan]);
    refuseUnknownNames(monitoring, [run.plan]);
    return monitoring;
  });
  const ofStack = await attempt(() => stackMonitoring(preflight));
  const monitoring = ofFiles ?? ofStack;
  const prediction: Prediction = {};
  await attempt(async () => {
    if (!monitoring) return;
    const prepared = { runs: [run], config, monitoring, skipped: new Map() };
    for await (const [, { judgement, recorded }] of virtualBackend().judgeAll(prepared, {})) {
      if (ofFiles) prediction.run = judgement;
      prediction.onStack =
        ofFiles && ofStack ? (await new TimingSearch(ofStack).judge(recorded)).judgement : ofStack && judgement;
    }
  });
  return prediction.run ? prediction : { ...prediction, whyNoRun };
}

function stackMonitoring({ options, rules, external }: Preflight): Monitoring {
  const written = ({ type, name, query, labels, duration = 0, keepFiringFor = 0 }: StackRule): object =>
    type === "alerting"
      ? { alert: name, expr: query, labels, for: inMs(duration), keep_firing_for: inMs(keepFiringFor) }
      : { record: name, expr: query, labels };
  const groups = [
    ...groupBy(
      rules.filter(({ inScope }) => inScope),
      ({ interval }) => `${interval}ms`,
    ),
  ].map(([interval, alike]) => ({ name: interval, interval, rules: alike.map(written) }));
  const config = { ...options.config, externalLabels: { ...options.config.externalLabels, ...external } };
  const ruleSet = parseRules([{ file: "the running rules", text: JSON.stringify({ groups }) }], config.major);
  return loadMonitoring(config, [], { ruleSet, routing: undefined, stackProblems: [] });
}

function inMs(seconds: number): string {
  return `${Math.round(seconds * 1000)}ms`;
}
