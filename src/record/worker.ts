import { Console } from "node:console";
import { Writable } from "node:stream";
import { parentPort } from "node:worker_threads";
import { writeEntry } from "../base/cache-entry.js";
import { loadSdk } from "./agent/load-sdk.js";
import type { Job } from "./pool.js";
import { record } from "./record.js";
import { encodeRecording } from "./stored.js";
import { keepBeating } from "./watchdog.js";

// The SDKs log to the console, and what nobody reads would pile up.
globalThis.console = new Console(new Writable({ write: (_chunk, _encoding, done) => done() }));

await Promise.all([loadSdk("v1"), loadSdk("v2")]);

parentPort!.on("message", async ({ setup, entry, pulse }: Job) => {
  if (pulse) keepBeating(pulse);
  const recording = await record(setup);
  if (entry) writeEntry(entry, encodeRecording(recording));
  const { kinds: _, ...columns } = recording.exchanges;
  parentPort!.postMessage(
    recording,
    Object.values(columns).map(({ buffer }) => buffer as ArrayBuffer),
  );
});
