// What the plugin that spreads scenarios over `vitest --shard` tells the test files.
import type { RunnerTask } from "vitest";

export interface Shard {
  index: number;
  count: number;
  /** The test files that run on every shard, by the ids that they have on this one. */
  files: string[];
}

declare module "vitest" {
  interface ProvidedContext {
    firedrillShard?: Shard;
  }
  interface TaskMeta {
    firedrillScenarios?: boolean;
  }
}

/**
 * Ends the id of a test file on each shard but the one that vitest chose for it. Under one id, `--merge-reports` would
 * keep one shard's results and drop the others' failures.
 */
export const GUEST = "?shard=";

/** Whether it is a suite of `testScenarios`, after skipping all else that it holds. */
export function keepOnlyScenarios(task: RunnerTask): boolean {
  if (task.meta.firedrillScenarios) return true;
  const isKept = task.type === "suite" && task.tasks.filter(keepOnlyScenarios).length > 0;
  if (!isKept) Object.assign(task, { mode: "skip", result: { state: "skip" } });
  return isKept;
}
