import { once } from "node:events";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { Cache } from "../base/cache.js";
import { type CacheEntry, readEntry } from "../base/cache-entry.js";
import type { Recording } from "../model/recording.js";
import type { Setup } from "../setup/scenario/setup.js";
import { decodeRecording, entryFor } from "./stored.js";
import { newPulse, type Pulse, watched } from "./watchdog.js";

/** Each worker loads the SDKs anew, so beyond this more of them only cost memory. */
const MOST_WORKERS = 8;

/** What a worker records, and where it stores that. */
export interface Job {
  setup: Setup;
  entry: CacheEntry | undefined;
  pulse: Pulse | undefined;
}

const spares: Worker[] = [];

function newWorker(): Worker {
  // Its output is kept from stdout, which may be holding a JSON report, and never read: that would hold the process.
  // Some of the flags that the caller's Node was started with, such as --input-type, would stop a worker.
  // Libraries take settings from the environment, and a recording must depend on its set-up alone.
  const options = { stdout: true, stderr: true, execArgv: [], env: { NODE_OPTIONS: process.env.NODE_OPTIONS ?? "" } };
  return new Worker(createRequire(import.meta.url).resolve("#record-worker"), options);
}

/** Lets workers for a run and its healthy run load while the caller reads its files. Unused, they don't hold the process. */
export function startSpareWorkers(): void {
  while (spares.length < Math.min(availableParallelism(), 2)) spares.push(newWorker());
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
    if (stored) return decodeRecording(stored);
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
    if (this.#workers.length >= Math.min(availableParallelism(), MOST_WORKERS)) return undefined;
    const worker = spares.pop() ?? newWorker();
    worker.ref();
    this.#workers.push(worker);
    return worker;
  }
}
