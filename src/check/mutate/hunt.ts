// The order in which mutants meet runs. Each stops at its first kill, so the likeliest pairs come first.

import { groupBy } from "../../prometheus/promql/memo.js";
import type { Recorded } from "../../record/record-all.js";
import type { Status } from "../judge/check-result.js";
import type { Judgement } from "../judge/judge.js";
import type { BaselineComparison } from "../result/baseline.js";
import { effectiveStatus } from "../result/baseline.js";
import type { Monitoring } from "../run/monitoring.js";
import type { RecordedRun } from "../run/recorded-run.js";
import { healthyKey, recordedRun } from "../run/recorded-run.js";
import type { Mutant } from "./mutant.js";
import type { MutantRun } from "./mutant-runs.js";
import { mutantRuns } from "./mutant-runs.js";

/** A run's judgement, and how it stands against the baseline. */
export interface ComparedRun {
  judgement: Judgement;
  status: Status;
  baseline: BaselineComparison | undefined;
}

/**
 * `compare` applies the baseline. `results` are those of the unchanged rules and routes: only a run that passes there can
 * kill. Each run is two steps of the progress.
 */
export async function hunt(
  original: Monitoring,
  mutants: Mutant[],
  recordings: AsyncIterable<Recorded>,
  compare: (judgement: Judgement) => ComparedRun,
  onProgress: (done: number) => void,
): Promise<{ results: ComparedRun[]; kills: Map<Mutant, ComparedRun> }> {
  const prepare = mutantRuns(original, mutants);
  const kills = new Map<Mutant, ComparedRun>();
  const alive = (some: Mutant[]): Mutant[] => some.filter((mutant) => !kills.has(mutant));
  const tryAll = async (run: MutantRun, some: Mutant[]): Promise<void> => {
    for (const mutant of some) {
      const judgement = await run.judgeWith(mutant);
      const result = judgement && compare(judgement);
      // Only what would fail `run` is a kill: neither an unknown result, nor a gap that the baseline excuses.
      if (result && effectiveStatus(result) === "fail") kills.set(mutant, result);
    }
  };

  // While the workers record, each run meets the mutants that it is likely to kill. The rest wait for a second round.
  const results: ComparedRun[] = [];
  const waiting: { recorded: RecordedRun; untried: Mutant[] }[] = [];
  let done = 0;
  onProgress(done);
  for await (const one of recordings) {
    const recorded = recordedRun(one);
    const run = await prepare(recorded);
    results.push(compare(run.judgement));
    if (effectiveStatus(results.at(-1)!) === "pass") {
      await tryAll(run, alive(mutants).filter(run.dependsOn));
      waiting.push({ recorded, untried: alive(mutants).filter((mutant) => !run.dependsOn(mutant)) });
    } else done++;
    onProgress(++done);
  }
  // A rule that has grown too eager is caught where quiet is expected. Runs that share a healthy run go together.
  const controlsFirst = waiting.toSorted((a, b) => Number(b.recorded.plan.control) - Number(a.recorded.plan.control));
  for (const round of groupBy(controlsFirst, ({ recorded }) => recorded.plan.control).values()) {
    for (const { recorded, untried } of [...groupBy(round, ({ recorded }) => healthyKey(recorded)).values()].flat()) {
      if (alive(untried).length > 0) await tryAll(await prepare(recorded), alive(untried));
      onProgress(++done);
    }
  }
  return { results, kills };
}
