// A thread of a hunt. Loaded rules can't be sent to it, so it loads them from the same texts.

import { isDeepStrictEqual } from "node:util";
import { parentPort, workerData } from "node:worker_threads";
import { openCache } from "../../base/cache.js";
import { withTexts } from "../../base/read.js";
import { received, type Sent } from "../../record/sent.js";
import { loadConfig } from "../../setup/config/load.js";
import { loadMonitoring } from "../run/monitoring.js";
import { mapRecordings, type RecordedRun } from "../run/recorded-run.js";
import { hunter, type Turn } from "./hunter.js";
import { loadMutants } from "./mutant.js";
import type { HuntInputs } from "./threads.js";

const { options, texts, plans, hunt, cache }: HuntInputs = workerData;
const read = new Set<string>();
const noting = new (class extends Map<string, string> {
  override get(file: string): string | undefined {
    read.add(file);
    return super.get(file);
  }
})(texts);
const original = withTexts(noting, () => loadMonitoring(loadConfig(options), plans));
if (!isDeepStrictEqual(read, new Set(texts.keys()))) throw new Error("a file has come or gone meanwhile");
const take = hunter(original, loadMutants(original).valid, hunt, openCache({ cache }));

let last: Promise<unknown> = Promise.resolve();
parentPort!.on("message", (sent: (Omit<Turn, "recorded"> & { recorded: RecordedRun<Sent> })[]) => {
  const turns = sent.map((turn) => ({ ...turn, recorded: mapRecordings(turn.recorded, received) }));
  last = last.then(async () => parentPort!.postMessage(await take(turns)));
});
