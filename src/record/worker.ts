import { Console } from "node:console";
import { on } from "node:events";
import { Writable } from "node:stream";
import { parentPort } from "node:worker_threads";
import { loadSdk } from "./agent/load-sdk.js";
import type { Job } from "./pool.js";
import { record } from "./record.js";
import { keepBeating } from "./watchdog.js";

// The SDKs log to the console, and what nobody reads would pile up.
globalThis.console = new Console(new Writable({ write: (_chunk, _encoding, done) => done() }));

await Promise.all([loadSdk("v1"), loadSdk("v2")]);

async function answer({ setup, pulse }: Job): Promise<void> {
  if (pulse) keepBeating(pulse);
  const recording = await record(setup);
  const { kinds: _, ...columns } = recording.exchanges;
  parentPort!.postMessage(
    recording,
    Object.values(columns).map(({ buffer }) => buffer as ArrayBuffer),
  );
}

// One at a time, as each replaces the thread's timers.
for await (const [job] of on(parentPort!, "message")) await answer(job);
