import { once } from "node:events";
import type { Worker } from "node:worker_threads";
import type { Cache } from "../base/cache.js";
import { type CacheEntry, readEntry } from "../base/cache-entry.js";
import { newWorker, THREADS } from "../base/workers.js";
import type { Recording } from "../model/recording.js";
import type { Setup } from "../setup/scenario/setup.js";
import { decodeRecording, entryFor, withOrigin } from "./stored.js";
import { newPulse, type Pulse, watched } from "./watchdog.js";

/** What a worker records, and where it stores that. */
export interface Job {
  setup: Setup;
  entry: CacheEntry | undefined;
  pulse: Pulse | undefined;
}

const spares: Worker[] = [];

/** With twice this young generation, the library has peaked at over 1 GB. */
const newRecorder = (): Worker => newWorker("#record-worker", 24);

/** Lets workers for a run and its healthy run load while the caller reads its files. Unused, they don't hold the process. */
export function startSpareWorkers(): void {
  while (spares.length < Math.min(THREADS, 2)) spares.push(newRecorder());
  for (const worker of spares) worker.unref();
}

/** Records in worker threads, in the order asked: fake timers must not leak into the caller's thread. */
export class RecorderPool {
  readonly #workers: Worker[] = [];
  readonly #idle: Worker[] = [];
  readonly #queue: ((worker: Worker) => void)[] = [];

  async record(setup: Setup, cache?: Cache): Promise<Recording> {
    const entry = cache && entryFor(setup, cache);
    const stored = entry && readEntry(entry);
    const recording = stored ? decodeRecording(stored) : await this.#inWorker(setup, entry);
    return withOrigin(recording, entry && Buffer.from(entry.key).toString("hex"));
  }

  async #inWorker(setup: Setup, entry: CacheEntry | undefined): Promise<Recording> {
    const worker = this.#idle.pop() ?? this.#hire() ?? (await new Promise<Worker>((take) => this.#queue.push(take)));
    const hasModule = setup.faults.some(({ module }) => module);
    const pulse = hasModule ? newPulse() : undefined;
    worker.postMessage({ setup, entry, pulse } satisfies Job);
    const answered = once(worker, "message");
    const [recording] = await (pulse ? watched(answered, worker, pulse, setup) : answered).catch((error: Error) => {
      this.#dismiss(worker);
      throw error;
    });
    if (hasModule) {
      // A thread never loads a module again. The next run would get old code, and what this one left in its variables.
      this.#dismiss(worker);
      return recording;
    }
    const waiting = this.#queue.shift();
    if (waiting) waiting(worker);
    else this.#idle.push(worker);
    return recording;
  }

  /** Whether the workers keep the process alive. */
  hold(isHeld: boolean): void {
    for (const worker of this.#workers) isHeld ? worker.ref() : worker.unref();
  }

  async close(): Promise<void> {
    this.#queue.length = 0;
    await Promise.all(this.#workers.map((worker) => worker.terminate()));
  }

  #dismiss(worker: Worker): void {
    void worker.terminate();
    this.#workers.splice(this.#workers.indexOf(worker), 1);
    this.#queue.shift()?.(this.#hire()!);
  }

  #hire(): Worker | undefined {
    if (this.#workers.length >= THREADS) return undefined;
    const worker = spares.pop() ?? newRecorder();
    worker.ref();
    this.#workers.push(worker);
    return worker;
  }
}
