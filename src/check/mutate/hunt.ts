// The order in which mutants meet runs. Each stops at its first kill, so the likeliest pairs come first.

import { setImmediate as letMessagesIn } from "node:timers/promises";
import { groupBy } from "../../base/memo.js";
import type { Recorded } from "../../record/record-all.js";
import { healthyKey, recordedRun } from "../run/recorded-run.js";
import type { ComparedRun, Hunter, Turn, TurnResult } from "./hunter.js";

/** The runs of a batch share a healthy run, whose series are then made once. */
const MOST_IN_A_BATCH = 12;

/**
 * Each of the `hunters` takes a batch of runs whenever it is free. `results` are those of the unchanged rules and routes.
 * Each run is two steps of the progress.
 */
export async function hunt(
  hunters: Hunter[],
  recordings: AsyncIterable<Recorded>,
  onProgress: (done: number) => void,
): Promise<{ results: ComparedRun[]; kills: Map<number, ComparedRun> }> {
  const turns: Turn[] = [];
  const taken: (TurnResult | undefined)[] = [];
  let done = 0;
  const play = async (round: AsyncIterable<Omit<Turn, "order">> | Omit<Turn, "order">[]): Promise<void> => {
    const batches = batchesOf(round, turns);
    const work = async (take: Hunter): Promise<void> => {
      for await (const batch of batches) {
        for (const [i, result] of (await take(batch)).entries()) taken[batch[i]!.order] = result;
        done += batch.length;
        onProgress(done);
        await letMessagesIn();
      }
    };
    await Promise.all(hunters.map(work));
  };

  // While the workers record, each run meets the mutants that it is likely to kill. The rest wait for a second round.
  onProgress(done);
  await play(firstRound(recordings));
  const results = taken.map((result) => result!.original);
  const waiting = turns.map(({ recorded, order }) => ({ recorded, after: { order, untried: taken[order]!.untried } }));
  // A rule that has grown too eager is caught where quiet is expected. Runs that share a healthy run go together.
  await play(
    [true, false].flatMap((isControl) => {
      const some = waiting.filter(({ recorded }) => recorded.plan.control === isControl);
      return [...groupBy(some, ({ recorded }) => healthyKey(recorded)).values()].flat();
    }),
  );
  return { results, kills: new Map(taken.toReversed().flatMap((result) => [...(result?.kills ?? [])])) };
}

async function* firstRound(recordings: AsyncIterable<Recorded>): AsyncGenerator<Omit<Turn, "order">> {
  for await (const one of recordings) yield { recorded: recordedRun(one) };
}

/** Numbers the turns of a round, as it adds them to `all`. */
async function* batchesOf(
  round: AsyncIterable<Omit<Turn, "order">> | Omit<Turn, "order">[],
  all: Turn[],
): AsyncGenerator<Turn[]> {
  let batch: Turn[] = [];
  for await (const turn of round) {
    if (batch[0] && (batch.length === MOST_IN_A_BATCH || batch[0].recorded.healthy !== turn.recorded.healthy)) {
      yield batch;
      batch = [];
    }
    all.push({ ...turn, order: all.length });
    batch.push(all.at(-1)!);
  }
  if (batch.length > 0) yield batch;
}
