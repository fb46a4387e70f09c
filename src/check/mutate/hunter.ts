// Tries mutants on a batch of runs. Each thread of a hunt has one of these.

import type { Cache } from "../../base/cache.js";
import type { Source } from "../../base/read.js";
import type { Status } from "../judge/check-result.js";
import type { Judgement } from "../judge/judge.js";
import { type BaselineComparison, compareWithBaseline, effectiveStatus } from "../result/baseline.js";
import { parseBaseline } from "../result/baseline-file.js";
import { summarizeRun } from "../result/summary.js";
import type { Monitoring } from "../run/monitoring.js";
import type { RecordedRun } from "../run/recorded-run.js";
import type { Mutant } from "./mutant.js";
import { type MutantRun, mutantRuns } from "./mutant-runs.js";
import { SAMPLES_KEPT } from "./shared-work.js";

/** A run's judgement, and how it stands against the baseline. */
export interface ComparedRun {
  judgement: Judgement;
  status: Status;
  baseline: BaselineComparison | undefined;
}

/** What all the threads of a hunt have in common. Mutants are known by their places in its list. */
export interface Hunt {
  baseline: Source | undefined;
  today: string;
  /** For each mutant, the earliest turn that is known to kill it. It is shared memory. */
  killedIn: Int32Array;
}

export interface Turn {
  /** A mutant is put down to the earliest turn that kills it, whichever thread is first. */
  order: number;
  recorded: RecordedRun;
  /** The run's first turn, and the mutants that it left. A first turn tries those that the run is likely to kill. */
  after?: { order: number; untried: number[] };
}

export interface TurnResult {
  /** Of the unchanged rules and routes. Only a run that passes there can kill. */
  original: ComparedRun;
  kills: Map<number, ComparedRun>;
  untried: number[];
}

/** A turn is left out if there is nothing left for it to try. */
export type Hunter = (turns: Turn[]) => Promise<(TurnResult | undefined)[]>;

export const ALIVE = 2 ** 31 - 1;

export function hunter(
  monitoring: Monitoring,
  mutants: Mutant[],
  { baseline: source, today, killedIn }: Hunt,
  cache?: Cache,
): Hunter {
  const prepare = mutantRuns(monitoring, mutants, cache);
  const baseline = source && parseBaseline(source);
  const { evaluation } = monitoring.config.intervals;
  const compare = (judgement: Judgement): ComparedRun => ({
    judgement,
    status: judgement.status,
    baseline: baseline && compareWithBaseline(summarizeRun(judgement), baseline, today, evaluation),
  });

  // A run's series and their evaluation serve its second turn too.
  const kept = new Map<number | undefined, MutantRun>();
  let samples = 0;

  const take = async ({ order, recorded, after }: Turn): Promise<TurnResult | undefined> => {
    const isAlive = (id: number): boolean => Atomics.load(killedIn, id) >= order;
    const given = after?.untried;
    const known = kept.get(after?.order);
    kept.delete(after?.order);
    if (given && !given.some(isAlive)) return undefined;
    const run = known ?? (await prepare(recorded));
    samples += run.samples;
    if (!after && samples < SAMPLES_KEPT) kept.set(order, run);
    const result: TurnResult = { original: compare(run.judgement), kills: new Map(), untried: [] };
    if (effectiveStatus(result.original) !== "pass") return result;
    for (const id of given ?? mutants.keys()) {
      if (!isAlive(id)) continue;
      if (!given && !run.dependsOn(mutants[id]!)) {
        result.untried.push(id);
        continue;
      }
      const judgement = await run.judgeWith(mutants[id]!);
      const compared = judgement && compare(judgement);
      // Only what would fail `run` is a kill: neither an unknown result, nor a gap that the baseline excuses.
      if (!compared || effectiveStatus(compared) !== "fail") continue;
      result.kills.set(id, compared);
      // If a later turn's number wins a race for this, that only costs work.
      if (isAlive(id)) Atomics.store(killedIn, id, order);
    }
    return result;
  };
  return async (turns) => {
    const results = [];
    for (const turn of turns) results.push(await take(turn));
    return results;
  };
}
