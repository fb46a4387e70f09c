import { once } from "node:events";
import type { Worker } from "node:worker_threads";
import type { Cache } from "../base/cache.js";
import { type CacheEntry, readEntry } from "../base/cache-entry.js";
import { newWorker, THREADS } from "../base/workers.js";
import type { Recording } from "../model/recording.js";
import type { Setup } from "../setup/scenario/setup.js";
import { decodeRecording, entryFor, withOrigin } from "./stored.js";

/** What a worker records, and where it stores that. */
export interface Job {
  setup: Setup;
  entry: CacheEntry | undefined;
}

const spares: Worker[] = [];

const newRecorder = (): Worker => newWorker("#record-worker", 48);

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
    const recording = stored ? decodeRecording(stored) : await this.#inWorker({ setup, entry });
    return withOrigin(recording, entry && Buffer.from(entry.key).toString("hex"));
  }

  async #inWorker(job: Job): Promise<Recording> {
    const worker = this.#idle.pop() ?? this.#hire() ?? (await new Promise<Worker>((take) => this.#queue.push(take)));
    worker.postMessage(job);
    const [recording] = await once(worker, "message").catch((error: Error) => {
      // The error has ended that worker, so whoever waits needs another.
      this.#workers.splice(this.#workers.indexOf(worker), 1);
      this.#queue.shift()?.(this.#hire()!);
      throw error;
    });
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
    await Promise.all(this.#workers.map((worker) => worker.terminate()));
  }

  #hire(): Worker | undefined {
    if (this.#workers.length >= THREADS) return undefined;
    const worker = spares.pop() ?? newRecorder();
    worker.ref();
    this.#workers.push(worker);
    return worker;
  }
}
