import type { Report } from "../judge/result.js";
import { type RunOptions as CommandOptions, run as runSteered } from "../run/run.js";
import { planRuns } from "../scenario/runs.js";
import { recordShared } from "./recorder.js";
import { type Selector, selectScenarios } from "./scenario.js";

/** The options of the `run` command. */
export interface RunOptions extends Omit<CommandOptions, "scenarios"> {
  /** Default: the shipped library. */
  scenarios?: Selector[];
}

/** Gives what `run --json` prints. It rejects with an InputError for bad input, and never for a scenario that fails. */
export async function run({ scenarios, ...options }: RunOptions = {}): Promise<Report> {
  const selected = selectScenarios(scenarios);
  return runSteered(options, { plan: (config, seed) => planRuns(selected, config, seed), record: recordShared });
}
