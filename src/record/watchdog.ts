// A fault's module can loop for ever, or end its thread. Only another thread can tell.
import timers from "node:timers";
import type { Worker } from "node:worker_threads";
import { formatDuration, SECOND } from "../base/duration.js";
import { LIMITS } from "../base/limits.js";
import { InputError } from "../base/problem.js";
import type { Setup } from "../setup/scenario/setup.js";

/** Taken now, since fake timers replace them in the module too. */
const { setInterval, clearInterval } = timers;

/** How often the worker's event loop has shown that it turns. */
export type Pulse = Int32Array;

export function newPulse(): Pulse {
  return new Int32Array(new SharedArrayBuffer(4));
}

/** In the worker, for the rest of its life. */
export function keepBeating(pulse: Pulse): void {
  const beat = (): void => void Atomics.add(pulse, 0, 1);
  beat();
  setInterval(beat, SECOND / 2);
}

/** Rejects if the worker stops before it has answered. */
export function watched<T>(answered: Promise<T>, worker: Worker, pulse: Pulse, { faults }: Setup): Promise<T> {
  const own = faults.filter(({ module }) => module);
  const subject = `the fault ${own.map(({ name }) => `"${name}"`).join(" or ")}`;
  let timer: NodeJS.Timeout;
  return new Promise<T>((resolve, reject) => {
    const refuse = (problem: string, next: string): void =>
      reject(new InputError({ ...own[0]!.module!.place, message: `${subject} ${problem}`, next }));
    // Looks are counted, and not time, so that a machine which slept is no alarm. A worker that is loading has no pulse yet.
    let [last, missed] = [0, 0];
    timer = setInterval(() => {
      const beats = Atomics.load(pulse, 0);
      [last, missed] = [beats, beats > 0 && beats === last ? missed + 1 : 0];
      if (missed * SECOND < LIMITS.blockedMs) return;
      refuse(
        `has blocked its run for ${formatDuration(LIMITS.blockedMs)}`,
        "Look for a loop without end. Time stands still while a fault runs, so return `delay` to take time.",
      );
    }, SECOND).unref();
    answered.then(resolve, reject);
    worker.once("exit", () => refuse("ended its run", "Throw an error in place of calling `process.exit`."));
  }).finally(() => clearInterval(timer));
}
