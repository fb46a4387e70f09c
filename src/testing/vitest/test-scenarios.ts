import { afterAll, beforeAll, describe, inject, type RunnerTask, TestRunner, test } from "vitest";
import { printable } from "../../base/printable.js";
import { InputError } from "../../base/problem.js";
import { effectiveStatus } from "../../check/result/baseline.js";
import { locatedMessage } from "../../report/failures.js";
import type { Report } from "../../report/result.js";
import { loadConfig, serverNames } from "../../setup/config/load.js";
import { planRuns, type Run } from "../../setup/scenario/runs.js";
import { resolveSelection } from "../../setup/scenario/selection.js";
import { checkOptions, type RunOptions } from "../run.js";
import { selectScenarios } from "../scenario.js";
import { Batch } from "./batch.js";
import { expectPass, PATIENCE } from "./expect-pass.js";

export interface SuiteOptions extends Omit<RunOptions, "updateBaseline"> {
  /** The name of the suite. Default: `firedrill`. */
  name?: string;
  /** Plays only this part of the scenarios, as in `2/3`. Don't derive it from the shard: use `shardFiredrill`. */
  part?: `${number}/${number}`;
  /** For each test, in milliseconds. Default: 10 minutes. */
  timeout?: number;
  /** Gets the report of the tests that ran, after the last. Default: prints its findings and notes. */
  onReport?(report: Report): unknown;
}

/** One test for each scenario and protocol version. Those that vitest selects run as one batch, as under the command. */
export function testScenarios(suiteOptions: SuiteOptions = {}): void {
  const origin = new Error();
  const { name = "firedrill", server } = suiteOptions;
  const servers = server === undefined ? serverNames(suiteOptions) : [];
  if (servers.length === 0) defineSuite(suiteOptions, origin);
  for (const one of servers) defineSuite({ ...suiteOptions, server: one, name: `${name} ${one}` }, origin);
}

function defineSuite(suiteOptions: SuiteOptions, origin: Error): void {
  const { name = "firedrill", part, timeout = PATIENCE, onReport = printNotes, scenarios, ...options } = suiteOptions;
  checkOptions({ scenarios, ...options });
  const config = loadConfig({ ...options, major: options.prometheus });
  const chosen = scenarios ? selectScenarios(scenarios) : resolveSelection([], config).scenarios;
  const runs = planRuns(onThisShard(partOf(chosen, part), part), config, options.seed ?? 1);
  const titleOf = ({ plan }: Run): string => `${plan.name} (${plan.protocol})`;

  describe(name, { timeout, meta: { firedrillScenarios: true } }, () => {
    // Vitest fails a suite that has no test.
    if (runs.length === 0 && chosen.length > 0) return test.skip("every scenario is on another shard");
    let batch: Batch;

    // biome-ignore lint/correctness/noEmptyPattern: vitest reads the fixtures that a hook wants from this pattern
    beforeAll(async ({}, suite) => {
      const wanted = new Set(suite.tasks.filter(isSelected).map((task) => task.name));
      const selected = runs.filter((one) => wanted.has(titleOf(one)));
      batch = new Batch(selected, options);
      // Bad rules fail the suite once, and not each test.
      await batch.started;
    }, timeout);

    afterAll(async () => {
      const report = await batch.end();
      if (report) await onReport(report);
    }, timeout);

    for (const one of runs) {
      test(titleOf(one), async ({ annotate, expect, skip }) => {
        const result = await batch.resultOf(one);
        if (effectiveStatus(result) === "known") skip(`known gap: ${result.baseline!.message}`);
        expectPass(result, origin, expect);
        if (result.baseline)
          await annotate(locatedMessage({ ...result.baseline.place, message: result.baseline.message }));
      });
    }
  });
}

function isSelected({ mode }: RunnerTask): boolean {
  return mode !== "skip" && mode !== "todo";
}

/** Only where the file runs on every shard, or the rest would be lost. */
function onThisShard<T>(all: T[], part: string | undefined): T[] {
  const shard = inject("firedrillShard");
  if (!shard?.files.includes(TestRunner.getCurrentSuite().file.filepath)) return all;
  // Such a part may follow the shard, as from a variable. No other shard would then play the rest of it.
  if (part === `${shard.index}/${shard.count}`) return all;
  return all.filter((_, i) => i % shard.count === shard.index - 1);
}

function partOf<T>(all: T[], part = "1/1"): T[] {
  const [, index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(part)?.map(Number) ?? [];
  if (index >= 1 && index <= count && count <= all.length) return all.filter((_, i) => i % count === index - 1);
  throw new InputError({
    message: `part cannot be "${part}"`,
    next: `Give one such as 2/3, of at most ${all.length} parts.`,
  });
}

function printNotes({ findings, notes }: Report): void {
  console.log([...findings.map(locatedMessage), ...notes].map(printable).join("\n"));
}
