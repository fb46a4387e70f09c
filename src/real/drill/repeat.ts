import { setTimeout as sleep } from "node:timers/promises";

/** Runs a step again and again, never two at once. The result stops that, and waits for the step under way. */
export function repeat(every: number, step: () => unknown, onError: (error: unknown) => void): () => Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;
  const running = (async (): Promise<void> => {
    for (let due = Date.now() + every; await sleep(due - Date.now(), true, { signal }).catch(() => false); ) {
      try {
        await step();
      } catch (error) {
        onError(error);
      }
      due = Math.max(due + every, Date.now());
    }
  })();
  return () => {
    stopping.abort();
    return running;
  };
}
