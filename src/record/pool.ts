import { once } from "node:events";
import type { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import type { Cache } from "../base/cache.js";
import { readEntry, writeEntry } from "../base/cache-entry.js";
import { DAY } from "../base/duration.js";
import { BUSY_THREADS, newWorker, THREADS } from "../base/workers.js";
import type { Recording } from "../model/recording.js";
import type { Setup } from "../setup/scenario/setup.js";
import { decodeRecording, encodeRecording } from "./encoding.js";
import { entryFor, withOrigin } from "./origin.js";
import { newPulse, type Pulse, watched } from "./watchdog.js";

export interface Job {
  setup: Setup;
  pulse?: Pulse;
}

interface Order {
  setup: Setup;
  resolve(recording: Recording): void;
  reject(error: Error): void;
}

/** A worker has its next set-ups at hand, as this thread is often too busy to hand it one at once. */
const MOST_ORDERS_AT_A_WORKER = 4;
/** A set-up that lasts longer repays a worker even on the last core. */
const LONG = DAY;

const spares: Worker[] = [];

const newRecorder = (): Worker => newWorker("#record-worker", 48);

/** Lets workers for a run and its healthy run load while the caller reads its files. Unused, they don't hold the process. */
export function startSpareWorkers(): void {
  while (spares.length < Math.min(BUSY_THREADS, 2)) spares.push(newRecorder());
  for (const worker of spares) worker.unref();
}

/** Records in worker threads, in the order asked: fake timers must not leak into the caller's thread. */
export class RecorderPool {
  /** Each answers its orders in turn. */
  readonly #workers = new Map<Worker, Order[]>();
  readonly #waiting: Order[] = [];
  readonly #ofModules = new Set<Worker>();
  readonly #limitModules = pLimit(THREADS);

  async record(setup: Setup, cache?: Cache): Promise<Recording> {
    const entry = cache && entryFor(setup, cache);
    const stored = entry && readEntry(entry);
    const recording = stored ? decodeRecording(stored) : await this.#inWorker(setup);
    if (entry && !stored) writeEntry(entry, encodeRecording(recording));
    return withOrigin(recording, entry && { key: Buffer.from(entry.key).toString("hex"), cache });
  }

  /** Whether the workers keep the process alive. */
  hold(isHeld: boolean): void {
    for (const worker of this.#workers.keys()) isHeld ? worker.ref() : worker.unref();
  }

  async close(): Promise<void> {
    this.#waiting.length = 0;
    this.#limitModules.clearQueue();
    await Promise.all([...this.#workers.keys(), ...this.#ofModules].map((worker) => worker.terminate()));
  }

  #inWorker(setup: Setup): Promise<Recording> {
    if (setup.faults.some(({ module }) => module)) return this.#limitModules(() => this.#inOwnWorker(setup));
    return new Promise((resolve, reject) => {
      this.#waiting.push({ setup, resolve, reject });
      this.#handOut();
    });
  }

  /** A thread never loads a module again. The next run would get old code, and what this one left in its variables. */
  async #inOwnWorker(setup: Setup): Promise<Recording> {
    const [worker, pulse] = [takeWorker(), newPulse()];
    this.#ofModules.add(worker);
    try {
      worker.postMessage({ setup, pulse } satisfies Job);
      return (await watched(once(worker, "message"), worker, pulse, setup))[0];
    } finally {
      this.#ofModules.delete(worker);
      void worker.terminate();
    }
  }

  #handOut(): void {
    while (this.#waiting.length > 0) {
      const [leastBusy] = [...this.#workers].sort(([, a], [, b]) => a.length - b.length);
      const isAnyIdle = leastBusy?.[1].length === 0;
      const most = this.#waiting[0]!.setup.duration > LONG ? THREADS : BUSY_THREADS;
      const [worker, orders] = !isAnyIdle && this.#workers.size < most ? this.#hire() : leastBusy!;
      if (orders.length >= MOST_ORDERS_AT_A_WORKER) return;
      const order = this.#waiting.shift()!;
      worker.postMessage({ setup: order.setup } satisfies Job);
      orders.push(order);
    }
  }

  #hire(): [Worker, Order[]] {
    const [worker, orders] = [takeWorker(), [] as Order[]];
    this.#workers.set(worker, orders);
    worker.on("message", (recording: Recording) => {
      orders.shift()!.resolve(recording);
      this.#handOut();
    });
    worker.on("error", (error) => {
      this.#workers.delete(worker);
      orders.shift()?.reject(error);
      this.#waiting.unshift(...orders.splice(0));
      this.#handOut();
    });
    return [worker, orders];
  }
}

function takeWorker(): Worker {
  const worker = spares.pop() ?? newRecorder();
  worker.ref();
  return worker;
}
