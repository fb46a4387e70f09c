import { parentPort } from "node:worker_threads";
import type { Setup } from "../scenario/setup.js";
import { record } from "./record.js";

parentPort!.on("message", async (setup: Setup) => {
  const recording = await record(setup);
  const { kinds: _, ...columns } = recording.exchanges;
  parentPort!.postMessage(
    recording,
    Object.values(columns).map(({ buffer }) => buffer as ArrayBuffer),
  );
});
