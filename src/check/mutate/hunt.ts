// The order in which mutants meet runs. Each stops at its first kill, so the likeliest pairs come first.

import { groupBy } from "../../prometheus/promql/memo.js";
import type { Recorded } from "../../record/record-all.js";
import { standingOf, unmetIn } from "../judge/baseline.js";
import type { ScenarioResult } from "../judge/result.js";
import type { Monitoring } from "../run/monitoring.js";
import { type Subject, subjectOf } from "../run/subject.js";
import type { Mutant } from "./mutant.js";
import { type Trial, trialsOf } from "./trials.js";

export interface Kill {
  scenario: string;
  protocol: string;
  message: string;
}

/**
 * `noted` applies the baseline. `results` are those of the unchanged rules and routes: only a run that passes there can
 * kill. Each run is two steps of the progress.
 */
export async function hunt(
  original: Monitoring,
  mutants: Mutant[],
  recorded: AsyncIterable<Recorded>,
  noted: (result: ScenarioResult) => ScenarioResult,
  onProgress: (done: number) => void,
): Promise<{ results: ScenarioResult[]; kills: Map<Mutant, Kill> }> {
  const trialOf = trialsOf(original, mutants);
  const kills = new Map<Mutant, Kill>();
  const alive = (some: Mutant[]): Mutant[] => some.filter((mutant) => !kills.has(mutant));
  const tryAll = async (trial: Trial, some: Mutant[]): Promise<void> => {
    for (const mutant of some) {
      const result = await trial.resultWith(mutant);
      const kill = result && killIn(noted(result));
      if (kill) kills.set(mutant, kill);
    }
  };

  // While the workers record, each run meets the mutants that it is likely to kill. The rest wait for a second round.
  const results: ScenarioResult[] = [];
  const waiting: { subject: Subject; untried: Mutant[] }[] = [];
  let done = 0;
  onProgress(done);
  for await (const { run, recording, twin, neighbour } of recorded) {
    const subject = subjectOf(run.plan, recording, twin, neighbour);
    const trial = await trialOf(subject);
    results.push(noted(trial.result));
    if (standingOf(results.at(-1)!) === "pass") {
      await tryAll(trial, alive(mutants).filter(trial.dependsOn));
      waiting.push({ subject, untried: alive(mutants).filter((mutant) => !trial.dependsOn(mutant)) });
    } else done++;
    onProgress(++done);
  }
  // A rule that has grown too eager is caught where quiet is expected. Runs that share a twin go together.
  const controlsFirst = waiting.toSorted((a, b) => Number(b.subject.plan.control) - Number(a.subject.plan.control));
  for (const round of groupBy(controlsFirst, ({ subject }) => subject.plan.control).values()) {
    for (const { subject, untried } of [...groupBy(round, ({ subject }) => subject.twin).values()].flat()) {
      if (alive(untried).length > 0) await tryAll(await trialOf(subject), alive(untried));
      onProgress(++done);
    }
  }
  return { results, kills };
}

/** Only what would fail `run` is a kill: neither an unknown result, nor a gap that the baseline excuses. */
function killIn(result: ScenarioResult): Kill | undefined {
  if (standingOf(result) !== "fail") return undefined;
  const { message } = unmetIn(result).find(({ status }) => status === "fail") ?? result.baseline!;
  return { scenario: result.name, protocol: result.protocol, message };
}
