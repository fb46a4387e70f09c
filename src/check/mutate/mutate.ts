// Breaks the rules and routes, one change at a time, and finds the changes that no scenario notices.

import { counted } from "../../base/counted.js";
import type { Place } from "../../base/problem.js";
import { groupBy } from "../../prometheus/promql/memo.js";
import { type Recorded, recordAll } from "../../record/record-all.js";
import { loadConfig } from "../../setup/config/load.js";
import type { Run } from "../../setup/scenario/runs.js";
import { compare, standingOf } from "../judge/baseline.js";
import type { ScenarioResult } from "../judge/result.js";
import { listed, type Status, worstStatus } from "../judge/ruling.js";
import { baselineSource, parseBaseline } from "../run/baseline-file.js";
import { loadMonitoring, type Monitoring } from "../run/monitoring.js";
import { refuseUnknownNames } from "../run/names.js";
import { type RunOptions, selectRuns } from "../run/run.js";
import { hunt, type Kill } from "./hunt.js";
import { mutantOf } from "./mutant.js";
import type { Kind } from "./mutation.js";
import { routeMutations } from "./routes.js";
import { ruleMutations } from "./rules.js";

export interface MutateOptions
  extends Pick<
    RunOptions,
    "scenarios" | "config" | "rules" | "alertmanager" | "prometheus" | "seed" | "baseline" | "onProgress"
  > {
  /** In percent. */
  minScore?: number;
}

export interface MutantResult extends Place {
  change: string;
  status: "killed" | "survived" | "invalid";
  kind: Kind;
  target: string;
  killedBy?: Kill;
  /** Why it doesn't load. */
  reason?: string;
}

/** The `--json` document. */
export interface MutationReport {
  status: Status;
  /** The percentage of the valid mutants that were killed, or null if there is nothing to go on. */
  score: number | null;
  minScore: number;
  notes: string[];
  mutants: MutantResult[];
}

export async function mutate(
  options: MutateOptions = {},
  record: (runs: Run[]) => AsyncIterable<Recorded> = recordAll,
): Promise<MutationReport> {
  const { minScore = 0, onProgress } = options;
  const config = loadConfig({ ...options, major: options.prometheus });
  // Runs that share a twin go together, so that its series are made once.
  const byWorld = groupBy(selectRuns(options, config).runs, ({ setup }) => JSON.stringify(setup.world));
  const runs = [...byWorld.values()].flat();
  const plans = runs.map(({ plan }) => plan);
  const original = loadMonitoring(config, plans);
  refuseUnknownNames(original, plans);
  const baselineFile = options.baseline ?? config.baseline;
  const baseline = baselineFile === undefined ? undefined : parseBaseline(baselineSource(baselineFile, false));
  const today = new Date().toISOString().slice(0, 10);
  const noted = (result: ScenarioResult): ScenarioResult => ({
    ...result,
    baseline: baseline && compare(result, baseline, today, config.intervals.evaluation),
  });

  const mutations = [...ruleMutations(original), ...routeMutations(original)];
  const loaded = mutations.map((mutation) => mutantOf(mutation, original, plans));
  const valid = loaded.filter((mutant) => typeof mutant !== "string");
  const { results, kills } = await hunt(original, valid, record(runs), noted, (done) =>
    onProgress?.(done, 2 * runs.length),
  );

  const score =
    !valid.some(({ changed }) => changed.length > 0) || !results.some((result) => standingOf(result) === "pass")
      ? null
      : (100 * kills.size) / valid.length;
  const mutants = mutations.map(({ place, change, kind, target }, i): MutantResult => {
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
    status: worstStatus([...results.map(standingOf), score === null ? "unknown" : score < minScore ? "fail" : "pass"]),
    score: score && Math.floor(score * 10) / 10,
    minScore,
    notes: notesOn(original, results),
    mutants: [...groupBy(mutants, ({ file }) => file).values()].flatMap((some) =>
      some.sort((a, b) => a.line! - b.line! || a.column! - b.column!),
    ),
  };
}

function notesOn({ ruleSet, scope, routing }: Monitoring, results: ScenarioResult[]): string[] {
  const names = (...standings: string[]): string[] => [
    ...new Set(results.filter((result) => standings.includes(standingOf(result))).map(({ name }) => name)),
  ];
  const foreign = ruleSet.rules.filter(({ kind, index }) => kind === "alert" && scope.outOfScope.has(index));
  const line = (all: string[], noun: string, words: string): string[] =>
    all.length > 0 ? [`${counted(all.length, noun)} ${words}: ${listed(all)}.`] : [];
  return [
    ...line(
      names("fail", "unknown"),
      "scenario",
      "didn't pass before any change (see `mcp-firedrill run`), and so killed nothing",
    ),
    ...line(names("known"), "gap", "in the baseline killed nothing"),
    ...line(
      foreign.map(({ name }) => name),
      "rule",
      "out of scope, left unchanged",
    ),
    ...(routing ? [] : ["Routes were not changed: there is no Alertmanager config."]),
  ];
}
