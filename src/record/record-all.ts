import { HOUR } from "../base/duration.js";
import { type Recording, STEADY_WINDOW } from "../model/recording.js";
import type { Run } from "../setup/scenario/runs.js";
import type { Setup } from "../setup/scenario/setup.js";
import { RecorderPool } from "./pool.js";

/** A longer run would hold up, and slow down, every run that shared its twin. */
const LONGEST_SHARED_TWIN = 6 * HOUR;
/** Enough to keep every worker busy while the caller judges, without holding every recording at once. */
const RECORD_AHEAD = 16;

export type RecordSetup = (setup: Setup) => Promise<Recording>;

export interface Recorded {
  run: Run;
  recording: Recording;
  /** It may be longer than the run. Runs that share a twin get the same object. */
  twin: Recording;
  neighbour?: { recording: Recording; twin: Recording };
}

/** Records each run and its twin. A twin's first hour is the same however long it runs, so runs can share the longest. */
export async function* recordAll(runs: Run[], elsewhere?: RecordSetup): AsyncGenerator<Recorded> {
  const twinKeys = runs.map(({ setup }) => JSON.stringify([setup.world, setup.duration > LONGEST_SHARED_TWIN]));
  const twins = new Map<string, Promise<Recording>>();
  const pool = new RecorderPool();
  const record = elsewhere ?? ((setup: Setup) => pool.record(setup));

  const twinOf = (key: string, { world }: Setup): Promise<Recording> => {
    if (!twins.has(key)) {
      const durations = runs.filter((_, index) => twinKeys[index] === key).map(({ setup }) => setup.duration);
      twins.set(key, record({ world, duration: Math.max(STEADY_WINDOW, ...durations), faults: [], changes: [] }));
    }
    return twins.get(key)!;
  };
  const recordApart = async (setup: Setup): Promise<Recorded["neighbour"]> => {
    const [recording, twin] = await Promise.all([
      record(setup),
      record({ world: setup.world, duration: STEADY_WINDOW, faults: [], changes: [] }),
    ]);
    return { recording, twin };
  };
  const start = async (index: number): Promise<Recorded> => {
    const run = runs[index]!;
    const key = twinKeys[index]!;
    const pendingTwin = twinOf(key, run.setup);
    if (twinKeys.lastIndexOf(key) === index) twins.delete(key);
    const isDisturbed = run.plan.disturbances.length > 0;
    const [twin, own, neighbour] = await Promise.all([
      pendingTwin,
      isDisturbed ? record(run.setup) : undefined,
      run.neighbour && recordApart(run.neighbour),
    ]);
    return { run, twin, neighbour, recording: own ?? cutShort(twin, run.setup.duration) };
  };

  const ahead: Promise<Recorded>[] = [];
  try {
    for (let next = 0; next < runs.length || ahead.length > 0; ) {
      while (next < runs.length && ahead.length < RECORD_AHEAD) {
        const recorded = start(next++);
        // Its failure is thrown when its turn comes.
        recorded.catch(() => {});
        ahead.push(recorded);
      }
      yield await ahead.shift()!;
    }
  } finally {
    await pool.close();
  }
}

/** What a run shows must not depend on which others were selected with it. */
export function cutShort(recording: Recording, duration: number): Recording {
  if (recording.duration === duration) return recording;
  return { ...recording, duration, events: recording.events.filter(({ at }) => at <= duration) };
}
