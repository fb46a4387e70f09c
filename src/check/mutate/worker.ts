// A thread of a hunt. Loaded rules can't be sent to it, so it loads them from the same texts.

import { isDeepStrictEqual } from "node:util";
import { parentPort, workerData } from "node:worker_threads";
import { withTexts } from "../../base/read.js";
import { loadConfig } from "../../setup/config/load.js";
import { loadMonitoring } from "../run/monitoring.js";
import { hunter, type Turn } from "./hunter.js";
import { loadMutants } from "./mutant.js";
import type { HuntInputs } from "./threads.js";

const { options, texts, plans, hunt }: HuntInputs = workerData;
const read = new Set<string>();
const noting = new (class extends Map<string, string> {
  override get(file: string): string | undefined {
    read.add(file);
    return super.get(file);
  }
})(texts);
const original = withTexts(noting, () => loadMonitoring(loadConfig(options), plans));
if (!isDeepStrictEqual(read, new Set(texts.keys()))) throw new Error("a file has come or gone meanwhile");
const take = hunter(original, loadMutants(original).valid, hunt);

let last: Promise<unknown> = Promise.resolve();
parentPort!.on("message", (turns: Turn[]) => {
  last = last.then(async () => parentPort!.postMessage(await take(turns)));
});
