// What the `run` command, `run()` and vitest share: choose the backend, judge each run, explain it, and report.

import { adviseIfCheap, type Judged } from "../check/fix/advise.js";
import { worstStatus } from "../check/judge/check-result.js";
import { compareWithBaseline, effectiveStatus, pastOfRegression } from "../check/result/baseline.js";
import { baselineSource, parseBaseline, updateBaselineFile } from "../check/result/baseline-file.js";
import { impactOf } from "../check/result/impact.js";
import type { FiredRules } from "../check/result/rule-states.js";
import { ruleStates } from "../check/result/rule-states.js";
import { monitoringProblems } from "../check/rules/problems.js";
import type { Backend } from "../check/run/backend.js";
import { virtualBackend } from "../check/run/backend.js";
import type { CheckOptions } from "../check/run/options.js";
import type { PlanRuns } from "../check/run/prepare.js";
import { DEFAULT_SEED, prepareRuns } from "../check/run/prepare.js";
import type { RecordSetup } from "../record/record-all.js";
import { explainedResult } from "../report/explain/explained.js";
import { withSource } from "../report/explain/source.js";
import { describeProblems } from "../report/findings.js";
import { addRemedies, adviceNotes, adviceOf } from "../report/fix/words.js";
import { runChart } from "../report/html/rule-chart.js";
import { replayCommand } from "../report/replay.js";
import type { Report, ScenarioResult } from "../report/result.js";
import { baselineNote, regressionNote } from "../report/words/baseline.js";
import { runNotes } from "../report/words/notes.js";
import type { Run } from "../setup/scenario/runs.js";

/** What a test runner takes into its own hands. */
export interface Steering {
  plan?: PlanRuns | undefined;
  record?: RecordSetup;
  /** Gets each result as soon as it is known. */
  onResult?(run: Run, result: ScenarioResult): void;
}

/** The real backends are loaded only when they are asked for. */
async function openBackend(name: CheckOptions["backend"], record?: RecordSetup): Promise<Backend> {
  if (name === "live") return (await import("../real/live/backend.js")).LiveBackend.open();
  if (name !== "promtool") return virtualBackend({}, record);
  const { evaluateWithPromtool } = await import("../real/promtool/backend.js");
  return { ...virtualBackend({ alerts: evaluateWithPromtool }, record), evaluator: () => "promtool" };
}

/** Throws an InputError for bad input, before anything is recorded. */
export async function runScenarios(options: CheckOptions = {}, steering: Steering = {}): Promise<Report> {
  const { seed = DEFAULT_SEED, updateBaseline = false, advice = true } = options;
  const backend = await openBackend(options.backend, steering.record);
  const prepared = await prepareRuns(options, backend, steering.plan);
  const { runs, config, monitoring } = prepared;
  const named = options.baseline ?? config.baseline;
  const baselineFile = named ?? (updateBaseline ? "firedrill.baseline.yaml" : undefined);
  const stored = baselineFile === undefined ? undefined : baselineSource(baselineFile, updateBaseline);
  let baseline = stored && parseBaseline(stored);

  // Trying edits takes our own engine, and a test runner has shown each result before it could begin.
  // With other servers, each edit must be tried on all of them, which only `fix` has the time for.
  const hasOthers = config.others.length > 0;
  const mayAdvise =
    !hasOthers && !config.usesReferenceRules && (options.backend ?? "virtual") === "virtual" && !steering.onResult;
  const kept: Judged = new Map();
  const results: ScenarioResult[] = [];
  const fired: FiredRules[] = [];
  const today = new Date().toISOString().slice(0, 10);
  const settle = (result: ScenarioResult, { plan }: Run): void => {
    const comparison = baseline && compareWithBaseline(result, baseline, today, config.intervals.evaluation);
    result.baseline = comparison && baselineNote(comparison, result);
    const past = baseline && pastOfRegression(result, baseline, comparison);
    result.regression = past && regressionNote(past);
    result.replay = effectiveStatus(result) === "pass" ? undefined : replayCommand(plan, options, seed);
  };
  for await (const [run, judged] of backend.judgeAll(prepared, options)) {
    const result = explainedResult(judged, monitoring);
    // To hold every recording would double the memory, and the cache can give them again.
    const { recorded, judgement } = judged;
    if (mayAdvise && advice) kept.set(run, { judgement, recorded: prepared.cache ? undefined : recorded });
    if (result.status !== "pass") result.impact = impactOf(judged.recorded);
    if (options.charts) result.chart = runChart(judged, monitoring, result);
    results[runs.indexOf(run)] = result;
    fired.push(judged.rules);
    settle(result, run);
    steering.onResult?.(run, result);
  }

  const notes = runNotes(prepared, results, backend);
  if (stored && updateBaseline) {
    baseline = await updateBaselineFile(stored.file, results);
    for (const [i, result] of results.entries()) settle(result, runs[i]!);
    notes.unshift(
      `Wrote ${stored.file}.${named ? "" : " Name it under `baseline` in firedrill.yaml, or with --baseline."}`,
    );
  }
  const findings = describeProblems(monitoringProblems(config, monitoring), config).map((finding) =>
    withSource(finding, monitoring.ruleSet.sources),
  );
  const status = worstStatus(results.map(effectiveStatus));
  const advised =
    mayAdvise && advice && status === "fail"
      ? await adviseIfCheap(prepared, seed, {
          judged: kept,
          baseline,
          record: steering.record,
          onProgress: options.onProgress,
        })
      : undefined;
  if (advised) {
    addRemedies(results, advised);
    notes.unshift(...adviceNotes(advised));
  } else if (hasOthers && !config.usesReferenceRules && status === "fail")
    notes.push("`mcp-firedrill fix --server NAME` finds the edits that close a server's gaps, and tries them.");
  else if (mayAdvise && results.some((result) => result.status === "fail"))
    notes.push("`mcp-firedrill fix` finds the edits that close these gaps, and tries them.");
  return {
    status,
    findings,
    notes,
    scenarios: results,
    rules: ruleStates(monitoring, fired),
    ...(advised ? adviceOf(advised) : { changes: [], open: [] }),
  };
}
