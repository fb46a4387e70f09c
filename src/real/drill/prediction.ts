// What the simulation makes of the same scenario, for the report, and for what a proxy hides from the server.

import { openCache } from "../../base/cache.js";
import { groupBy } from "../../base/memo.js";
import { InputError } from "../../base/problem.js";
import { virtualBackend } from "../../check/run/backend.js";
import { loadMonitoring, type Monitoring } from "../../check/run/monitoring.js";
import { refuseUnknownNames } from "../../check/run/names.js";
import { DEFAULT_SEED } from "../../check/run/prepare.js";
import { type RecordedRun, recordedRun } from "../../check/run/recorded-run.js";
import { TimingSearch } from "../../check/run/timing-search.js";
import type { Protocol } from "../../mcp/protocol/versions.js";
import { parseRules } from "../../prometheus/rules/load.js";
import { recordAll } from "../../record/record-all.js";
import type { Config } from "../../setup/config/config.js";
import { planRuns, type Run } from "../../setup/scenario/runs.js";
import type { Prediction, Preflight } from "./preflight.js";
import type { StackRule } from "./stack-rules.js";

interface Subject {
  prediction: Prediction;
  run: Run;
  ofStack: Monitoring | undefined;
}

/** Fills in each one's prediction. They are recorded together, to share workers and healthy runs. */
export async function predict(preflights: Preflight[], config: Config): Promise<void> {
  const subjects: Subject[] = [];
  for (const preflight of preflights) {
    const { prediction, options, drillPlan } = preflight;
    if (config.usesReferenceRules) prediction.whyNoRun = "the config names no `rules`";
    const spoken = { ...config, protocols: [drillPlan.plan.protocol as Protocol] };
    const [run] = (await attempt([prediction], () => planRuns([options.scenario], spoken, DEFAULT_SEED))) ?? [];
    if (run) subjects.push({ prediction, run, ofStack: await attempt([], () => stackMonitoring(preflight)) });
  }
  const runs = subjects.map(({ run }) => run);
  const subjectOf = (run: Run): Subject => subjects[runs.indexOf(run)]!;
  const judgeOnStack = ({ prediction, ofStack }: Subject, recorded: RecordedRun): Promise<unknown> =>
    attempt([], async () => {
      prediction.onStack = ofStack && (await new TimingSearch(ofStack).judge(recorded)).judgement;
    });
  const predictions = subjects.map(({ prediction }) => prediction);
  const monitoring = await attempt(predictions, () => {
    if (config.usesReferenceRules) return undefined;
    const plans = runs.map(({ plan }) => plan);
    const loaded = loadMonitoring(config, plans);
    refuseUnknownNames(loaded, plans);
    return loaded;
  });
  await attempt(predictions, async () => {
    const cache = openCache(preflights[0]?.options);
    if (!monitoring) {
      for await (const recorded of recordAll(runs, undefined, cache))
        await judgeOnStack(subjectOf(recorded.run), recordedRun(recorded));
      return;
    }
    const prepared = { runs, config, monitoring, skipped: new Map(), texts: new Map(), cache };
    for await (const [run, judged] of virtualBackend().judgeAll(prepared, {})) {
      subjectOf(run).prediction.run = judged.judgement;
      await judgeOnStack(subjectOf(run), judged.recorded);
    }
  });
}

/** What can't be simulated stops no drill. It only leaves these without a prediction. */
async function attempt<T>(predictions: Prediction[], work: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    for (const prediction of predictions) prediction.whyNoRun ??= error.problems[0]!.message;
    return undefined;
  }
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
