// Runs each server of the config in turn, under one report.

import { existsSync } from "node:fs";
import type { CheckOptions } from "../check/run/options.js";
import { prepareRuns } from "../check/run/prepare.js";
import { mergedReport } from "../report/merge.js";
import type { Report } from "../report/result.js";
import { serverNames } from "../setup/config/load.js";
import { runScenarios, type Steering } from "./run-scenarios.js";

/** Throws an InputError for bad input of any server, before anything is recorded. */
export async function runServers(options: CheckOptions = {}, steering: Steering = {}): Promise<Report> {
  const names = serverNames(options);
  if (names.length === 0) return runScenarios(options, steering);
  const asked = (options.server === undefined ? names : [options.server]).flatMap((server) => {
    const scenarios = options.scenarios?.flatMap((selector) => selectorFor(server, selector, names));
    return options.scenarios?.length && scenarios!.length === 0 ? [] : { ...options, server, scenarios };
  });
  // The command names only scenarios of other servers than that of --server. This throws the error for an unknown one.
  if (asked.length === 0) return runScenarios(options, steering);
  const sizes: number[] = [];
  for (const one of asked) sizes.push((await prepareRuns(one, {}, steering.plan)).runs.length);
  const sum = (some: number[]): number => some.reduce((a, b) => a + b, 0);
  const reports = new Map<string, Report>();
  for (const [i, one] of asked.entries()) {
    const onProgress = (done: number): void => options.onProgress?.(sum(sizes.slice(0, i)) + done, sum(sizes));
    reports.set(one.server, await runScenarios({ ...one, onProgress }, steering));
  }
  return mergedReport(reports);
}

/** Reports call a scenario `SERVER/NAME`, and so may the command. */
function selectorFor(server: string, selector: string, names: string[]): string[] {
  const owner = existsSync(selector) ? undefined : names.find((name) => selector.startsWith(`${name}/`));
  return owner === undefined ? [selector] : owner === server ? [selector.slice(owner.length + 1)] : [];
}
