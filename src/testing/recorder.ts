// One recorder for all the runs that a thread makes from code, so that tests share workers and healthy runs.

import { setTimeout } from "node:timers";
import type { Cache } from "../base/cache.js";
import { HOUR, SECOND } from "../base/duration.js";
import { EPOCH } from "../check/run/calendar.js";
import type { Recording } from "../model/recording.js";
import { RecorderPool } from "../record/pool.js";
import type { Setup } from "../setup/scenario/setup.js";
import { withScopedGlobals } from "./scoped-globals.js";

/** With nothing to record for this long, the workers and the healthy runs are let go. */
const IDLE = 10 * SECOND;
const MOST_HEALTHY_RUNS = 8;
/** A longer one takes much memory, and would slow down every short run that shared it. */
const LONGEST_KEPT_HEALTHY_RUN = 6 * HOUR;

let pool = new RecorderPool();
let busy = 0;
let idleTimer: NodeJS.Timeout | undefined;
const healthyRuns = new Map<string, { duration: number; recording: Promise<Recording> }>();

/** A healthy recording may be longer than was asked for. */
export function recordShared(setup: Setup, cache?: Cache): Promise<Recording> {
  const { world, duration, faults, changes } = setup;
  if (faults.some(({ custom }) => custom)) return recordHere(setup);
  if (faults.length + changes.length > 0 || duration > LONGEST_KEPT_HEALTHY_RUN) return recordInWorker(setup, cache);
  const key = JSON.stringify(world);
  const known = healthyRuns.get(key);
  const healthy = known && known.duration >= duration ? known : { duration, recording: recordInWorker(setup, cache) };
  healthyRuns.delete(key);
  healthyRuns.set(key, healthy);
  if (healthyRuns.size > MOST_HEALTHY_RUNS) healthyRuns.delete(healthyRuns.keys().next().value!);
  return healthy.recording;
}

async function recordInWorker(setup: Setup, cache?: Cache): Promise<Recording> {
  const mine = pool;
  if (busy++ === 0) mine.hold(true);
  try {
    return await mine.record(setup, cache);
  } catch (error) {
    healthyRuns.clear();
    throw error;
  } finally {
    if (--busy === 0) {
      mine.hold(false);
      idleTimer = idleTimer?.refresh() ?? setTimeout(rest, IDLE).unref();
    }
  }
}

function rest(): void {
  if (busy > 0) return;
  void pool.close();
  pool = new RecorderPool();
  healthyRuns.clear();
}

let turn: Promise<unknown> = Promise.resolve();

/** One at a time, so that what a closure counts or collects is never a mix of two runs. */
function recordHere(setup: Setup): Promise<Recording> {
  const recording = turn.then(async () => {
    const { record } = await import("../record/record.js");
    return withScopedGlobals((install) => record(setup, install, EPOCH));
  });
  turn = recording.catch(() => {});
  return recording;
}
