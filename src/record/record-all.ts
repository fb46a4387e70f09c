import type { Cache } from "../base/cache.js";
import { HOUR } from "../base/duration.js";
import { memo } from "../base/memo.js";
import { type Recording, STEADY_WINDOW } from "../model/recording.js";
import type { Run } from "../setup/scenario/runs.js";
import type { Setup } from "../setup/scenario/setup.js";
import { cutShort } from "./cut-short.js";
import { RecorderPool } from "./pool.js";

/** A longer run would hold up, and slow down, every run that shared its healthy run. */
const LONGEST_SHARED_HEALTHY_RUN = 6 * HOUR;
/** Enough to keep every worker busy while the caller judges, without holding every recording at once. */
const RECORD_AHEAD = 16;

export type RecordSetup = (setup: Setup, cache?: Cache) => Promise<Recording>;

export interface Recorded {
  run: Run;
  recording: Recording;
  /** It may be longer than the run. Runs that share a healthy run get the same object. */
  healthy: Recording;
  neighbour?: { recording: Recording; healthy: Recording };
  /** One for each of the run's `others`. */
  others?: Recording[];
}

/** Records each run and its healthy run. A healthy run's first hour is the same however long it runs, so runs can share the longest. */
export async function* recordAll(runs: Run[], elsewhere?: RecordSetup, cache?: Cache): AsyncGenerator<Recorded> {
  const healthyKeys = runs.map(({ setup }) =>
    JSON.stringify([setup.world, setup.duration > LONGEST_SHARED_HEALTHY_RUN]),
  );
  const healthyRuns = new Map<string, Promise<Recording>>();
  const pool = new RecorderPool();
  const record = (setup: Setup): Promise<Recording> =>
    elsewhere ? elsewhere(setup, cache) : pool.record(setup, cache);

  const healthySetup = (key: string, { world }: Setup): Promise<Recording> => {
    if (!healthyRuns.has(key)) {
      const durations = runs.filter((_, index) => healthyKeys[index] === key).map(({ setup }) => setup.duration);
      healthyRuns.set(key, record({ world, duration: Math.max(STEADY_WINDOW, ...durations), faults: [], changes: [] }));
    }
    return healthyRuns.get(key)!;
  };
  const recordApart = async (setup: Setup): Promise<Recorded["neighbour"]> => {
    const [recording, healthy] = await Promise.all([
      record(setup),
      record({ world: setup.world, duration: STEADY_WINDOW, faults: [], changes: [] }),
    ]);
    return { recording, healthy };
  };
  const recordOnce = memo(record);
  const start = async (index: number): Promise<Recorded> => {
    const run = runs[index]!;
    const key = healthyKeys[index]!;
    const pendingHealthy = healthySetup(key, run.setup);
    if (healthyKeys.lastIndexOf(key) === index) healthyRuns.delete(key);
    const isDisturbed = run.plan.disturbances.length > 0;
    const [healthy, own, neighbour] = await Promise.all([
      pendingHealthy,
      isDisturbed ? record(run.setup) : undefined,
      run.neighbour && recordApart(run.neighbour),
    ]);
    const others = run.others && (await Promise.all(run.others.map((setup) => recordOnce(setup))));
    return { run, healthy, neighbour, others, recording: own ?? cutShort(healthy, run.setup.duration) };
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
