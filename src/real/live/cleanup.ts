// Whatever a live run starts is ended, however the run ends.
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../base/duration.js";

export class Cleanup {
  readonly #steps: (() => unknown)[] = [];

  add(step: () => unknown): void {
    this.#steps.unshift(step);
  }

  /** The steps run once `work` is over, the last to be added first. */
  static async after<T>(work: (cleanup: Cleanup) => Promise<T>): Promise<T> {
    const cleanup = new Cleanup();
    try {
      return await work(cleanup);
    } finally {
      for (const step of cleanup.#steps) await step();
    }
  }
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** A signal aborts `work`. Once that has cleaned up, the signal takes its usual course. */
export async function interruptible<T>(work: (stopping: AbortController) => Promise<T>): Promise<T> {
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  let received: NodeJS.Signals | undefined;
  const interrupt = (name: NodeJS.Signals): void => {
    received ??= name;
    stopping.abort();
  };
  for (const name of SIGNALS) process.on(name, interrupt);
  try {
    return await work(stopping);
  } finally {
    for (const name of SIGNALS) process.off(name, interrupt);
    if (received) {
      process.kill(process.pid, received);
      // Where a library listens for it, as one of testcontainers' does, the end comes a little later.
      await sleep(SECOND);
    }
  }
}
