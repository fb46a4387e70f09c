// Breaks the rules and routes, one change at a time, and finds the changes that no scenario notices.

import { groupBy } from "../../base/memo.js";
import type { Place } from "../../base/problem.js";
import { BUSY_THREADS } from "../../base/workers.js";
import { recordAll } from "../../record/record-all.js";
import { type Status, worstStatus } from "../judge/check-result.js";
import { effectiveStatus } from "../result/baseline.js";
import { baselineSource } from "../result/baseline-file.js";
import type { Monitoring } from "../run/monitoring.js";
import type { CheckOptions } from "../run/options.js";
import { prepareRuns } from "../run/prepare.js";
import { hunt } from "./hunt.js";
import { ALIVE, type ComparedRun, type Hunt, hunter } from "./hunter.js";
import { loadMutants, type Mutant, mutationsOf } from "./mutant.js";
import type { Kind, Mutation } from "./mutation.js";
import { hunterThread } from "./threads.js";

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

/** With fewer pairs of a mutation and a run, another thread would take longer to start than it saved. */
const PAIRS_FOR_A_THREAD = 4000;

/** `threads` is how many try mutants. By default, that follows the size of the work and the number of cores. */
export async function mutate(options: MutateOptions = {}, threads?: number): Promise<MutationOutcome> {
  const { minScore = 0, onProgress } = options;
  const { config, runs: selected, monitoring: original, texts, cache } = await prepareRuns(options);
  // Runs that share a healthy run go together, so that its series are made once.
  const byWorld = groupBy(selected, ({ setup }) => JSON.stringify(setup.world));
  const runs = [...byWorld.values()].flat();
  const baselineFile = options.baseline ?? config.baseline;
  const mutations = mutationsOf(original);
  const shared: Hunt = {
    baseline: baselineFile === undefined ? undefined : baselineSource(baselineFile, false),
    today: new Date().toISOString().slice(0, 10),
    killedIn: new Int32Array(new SharedArrayBuffer(4 * mutations.length)).fill(ALIVE),
  };
  const { config: file, server, rules, alertmanager, prometheus: major } = options;
  const inputs = {
    options: { config: file, server, rules, alertmanager, major },
    texts,
    plans: original.plans,
    hunt: shared,
    cache: cache !== undefined,
  };
  const count = threads ?? Math.min(BUSY_THREADS, Math.ceil((mutations.length * runs.length) / PAIRS_FOR_A_THREAD));
  const others = Array.from({ length: count - 1 }, () => hunterThread(inputs));
  try {
    const { loaded, valid } = loadMutants(original, mutations);
    const here = hunter(original, valid, shared, cache);
    // Each has a second batch waiting, as this thread is busy too and hands them out late.
    const hunters = [here, ...[...others, ...others].map((thread) => thread.hunterOr(here))];
    const { results, kills } = await hunt(hunters, recordAll(runs, undefined, cache), (done) =>
      onProgress?.(done, 2 * runs.length),
    );
    const killers = new Map([...kills].map(([id, run]) => [valid[id]!, run]));
    return outcomeOf({ monitoring: original, results, minScore }, mutations, loaded, killers);
  } finally {
    await Promise.all(others.map((thread) => thread.close()));
  }
}

function outcomeOf(
  { monitoring, results, minScore }: Pick<MutationOutcome, "monitoring" | "results" | "minScore">,
  mutations: Mutation[],
  loaded: (Mutant | string)[],
  kills: Map<Mutant, ComparedRun>,
): MutationOutcome {
  const valid = loaded.filter((mutant) => typeof mutant !== "string");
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
    monitoring,
    results,
    mutants: [...groupBy(mutants, ({ file }) => file).values()].flatMap((some) =>
      some.sort((a, b) => a.line! - b.line! || a.column! - b.column!),
    ),
  };
}
