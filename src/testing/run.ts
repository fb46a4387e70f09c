import { z } from "zod";
import { validate } from "../base/validate.js";
import type { CheckOptions as CommandOptions } from "../check/run/options.js";
import type { Report } from "../report/result.js";
import { planRuns } from "../setup/scenario/runs.js";
import { recordShared } from "./recorder.js";
import { runServers } from "./run-servers.js";
import { type ScenarioSelector, selectScenarios } from "./scenario.js";

/** The options of the `run` command. */
export interface RunOptions extends Omit<CommandOptions, "scenarios" | "advice"> {
  /** Default: what the command plays. */
  scenarios?: ScenarioSelector[];
}

const anything = z.unknown().optional();
const runOptions = z.strictObject({
  config: z.string().optional(),
  server: z.string().optional(),
  rules: z.array(z.string()).min(1, "names no file: leave it out to use the config's").optional(),
  alertmanager: z.string().optional(),
  backend: z.enum(["virtual", "promtool", "live"]).optional(),
  prometheus: z.literal([2, 3]).optional(),
  seed: z.int().optional(),
  baseline: z.string().optional(),
  scenarios: z.array(z.unknown()).optional(),
  cache: z.boolean().optional(),
  updateBaseline: anything,
  charts: anything,
  onProgress: anything,
  onNotice: anything,
} satisfies Record<keyof RunOptions, z.ZodType>);

/** A test runner checks no types. With `rules` misspelt or empty, our rules would pass in place of the team's. */
export function checkOptions(value: RunOptions): void {
  validate({ value, placeOf: () => ({ file: "<options>" }) }, runOptions);
}

/**
 * Gives what `run --json` prints. It rejects with an InputError for bad input, and never for a scenario that fails.
 * It also rejects if a fault written in code throws. Calls in one thread share workers and healthy runs.
 */
export async function run({ scenarios, ...options }: RunOptions = {}): Promise<Report> {
  checkOptions({ scenarios, ...options });
  const selected = scenarios && selectScenarios(scenarios);
  return runServers(options, {
    plan: selected && ((config, seed) => planRuns(selected, config, seed)),
    record: recordShared,
  });
}
