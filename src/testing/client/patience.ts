import { setTimeout as sleep } from "node:timers/promises";
import { formatDuration, MINUTE } from "../../base/duration.js";
import type { VirtualTime } from "../../record/clock.js";

const STEP = 250;
/** Between steps, for whatever a client does outside virtual time, such as loading a module or reading a file. */
const REAL_PAUSE = 40;
const GIVE_UP_AFTER = MINUTE;

export async function advance(time: VirtualTime, ms: number): Promise<void> {
  time.awaitedClock.after(ms, () => {});
  await time.runUntil(time.clock.now() + ms);
}

/** Lets virtual time pass until a call into the team's code has settled. */
export async function settled<T>(time: VirtualTime, what: string, call: () => T | Promise<T>): Promise<T> {
  let isOver = false;
  const outcome = (async () => call())();
  const end = (): void => {
    isOver = true;
  };
  outcome.then(end, end);
  for (let waited = 0; waited < GIVE_UP_AFTER; waited += STEP) {
    await advance(time, STEP);
    if (isOver) return outcome;
    await sleep(REAL_PAUSE);
  }
  throw new Error(`${what} did not finish within ${formatDuration(GIVE_UP_AFTER)} of virtual time`);
}
