import type { Texts } from "../../base/read.js";
import { newWorker } from "../../base/workers.js";
import { toSend } from "../../record/sent.js";
import type { ConfigOptions } from "../../setup/config/load.js";
import type { Plan } from "../../setup/scenario/plan.js";
import { mapRecordings } from "../run/recorded-run.js";
import type { Hunt, Hunter } from "./hunter.js";

/** Plain data. */
export interface HuntInputs {
  options: ConfigOptions;
  texts: Texts;
  plans: Plan[];
  hunt: Hunt;
  cache: boolean;
}

/** A hunter in a worker. If that fails, `here` does its work, so bad input gets the error that it would without threads. */
export function hunterThread(inputs: HuntInputs): { hunterOr(here: Hunter): Hunter; close(): Promise<unknown> } {
  const worker = newWorker("#mutate-worker", 96, inputs);
  const waiting: ((results?: Awaited<ReturnType<Hunter>>) => void)[] = [];
  let hasFailed = false;
  worker.on("message", (results) => waiting.shift()!(results));
  worker.on("error", () => {
    hasFailed = true;
    for (const giveUp of waiting.splice(0)) giveUp();
  });
  return {
    hunterOr: (here) => async (turns) => {
      if (hasFailed) return here(turns);
      worker.postMessage(turns.map((turn) => ({ ...turn, recorded: mapRecordings(turn.recorded, toSend) })));
      return (await new Promise<Awaited<ReturnType<Hunter>> | undefined>((done) => waiting.push(done))) ?? here(turns);
    },
    close: () => worker.terminate(),
  };
}
