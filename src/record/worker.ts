import { Console } from "node:console";
import { Writable } from "node:stream";
import { parentPort } from "node:worker_threads";
import type { Setup } from "../setup/scenario/setup.js";
import { loadSdk } from "./agent/load-sdk.js";
import { record } from "./record.js";

// The SDKs log to the console, and what nobody reads would pile up.
globalThis.console = new Console(new Writable({ write: (_chunk, _encoding, done) => done() }));

await Promise.all([loadSdk("v1"), loadSdk("v2")]);

parentPort!.on("message", async (setup: Setup) => {
  const recording = await record(setup);
  const { kinds: _, ...columns } = recording.exchanges;
  parentPort!.postMessage(
    recording,
    Object.values(columns).map(({ buffer }) => buffer as ArrayBuffer),
  );
});
