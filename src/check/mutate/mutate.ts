// Breaks the rules and routes, one change at a time, and finds the changes that no scenario notices.

import type { Place } from "../../base/problem.js";
import { groupBy } from "../../prometheus/promql/memo.js";
import { recordAll } from "../../record/record-all.js";
import { type Status, worstStatus } from "../judge/check-result.js";
import type { Judgement } from "../judge/judge.js";
import { compareWithBaseline, effectiveStatus } from "../result/baseline.js";
import { baselineSource, parseBaseline } from "../result/baseline-file.js";
import { summarizeRun } from "../result/summary.js";
import type { Monitoring } from "../run/monitoring.js";
import type { CheckOptions } from "../run/options.js";
import { prepareRuns } from "../run/prepare.js";
import type { ComparedRun } from "./hunt.js";
import { hunt } from "./hunt.js";
import { loadMutant } from "./mutant.js";
import type { Kind } from "./mutation.js";
import { routeMutations } from "./routes.js";
import { ruleMutations } from "./rules.js";

export interface MutateOptions
  extends Pick<
    CheckOptions,
    | "scenarios"
    | "config"
    | "server"
    | "rules"
    | "alertmanager"
    | "prometheus"
    | "seed"
    | "baseline"
    | "cache"
    | "onProgress"
  > {
  /** In percent. */
  minScore?: number;
}

export interface MutantOutcome extends Place {
  change: string;
  status: "killed" | "survived" | "invalid";
  kind: Kind;
  target: string;
  killedBy?: ComparedRun;
  /** Why it doesn't load. */
  reason?: string;
}

export interface MutationOutcome {
  status: Status;
  /** The percentage of the valid mutants that were killed, or null if there is nothing to go on. */
  score: number | null;
  minScore: number;
  monitoring: Monitoring;
  /** Of the unchanged rules and routes. */
  results: ComparedRun[];
  mutants: MutantOutcome[];
}

export async function mutate(
  options: MutateOptions = {},
  record: typeof recordAll = recordAll,
): Promise<MutationOutcome> {
  const { minScore = 0, onProgress } = options;
  const { config, runs: selected, monitoring: original, cache } = await prepareRuns(options);
  // Runs that share a healthy run go together, so that its series are made once.
  const byWorld = groupBy(selected, ({ setup }) => JSON.stringify(setup.world));
  const runs = [...byWorld.values()].flat();
  const plans = runs.map(({ plan }) => plan);
  const baselineFile = options.baseline ?? config.baseline;
  const baseline = baselineFile === undefined ? undefined : parseBaseline(baselineSource(baselineFile, false));
  const today = new Date().toISOString().slice(0, 10);
  const compare = (judgement: Judgement): ComparedRun => ({
    judgement,
    status: judgement.status,
    baseline: baseline && compareWithBaseline(summarizeRun(judgement), baseline, today, config.intervals.evaluation),
  });

  const mutations = [...ruleMutations(original), ...routeMutations(original)];
  const loaded = mutations.map((mutation) => loadMutant(mutation, original, plans));
  const valid = loaded.filter((mutant) => typeof mutant !== "string");
  const { results, kills } = await hunt(original, valid, record(runs, undefined, cache), compare, (done) =>
    onProgress?.(done, 2 * runs.length),
  );

  const score =
    !valid.some(({ changed }) => changed.length > 0) || !results.some((result) => effectiveStatus(result) === "pass")
      ? null
      : (100 * kills.size) / valid.length;
  const mutants = mutations.map(({ place, change, kind, target }, i): MutantOutcome => {
    const mutant = loaded[i]!;
    if (typeof mutant === "string") return { ...place, change, status: "invalid", kind, target, reason: mutant };
    return {
      ...place,
      change,
      status: kills.has(mutant) ? "killed" : "survived",
      kind,
      target,
      killedBy: kills.get(mutant),
    };
  });
  return {
    status: worstStatus([
      ...results.map(effectiveStatus),
      score === null ? "unknown" : score < minScore ? "fail" : "pass",
    ]),
    score: score && Math.floor(score * 10) / 10,
    minScore,
    monitoring: original,
    results,
    mutants: [...groupBy(mutants, ({ file }) => file).values()].flatMap((some) =>
      some.sort((a, b) => a.line! - b.line! || a.column! - b.column!),
    ),
  };
}
