import { InputError } from "../base/problem.js";
import { type MutateOptions, mutate } from "../check/mutate/mutate.js";
import { mutationReport } from "../report/mutants.js";
import { mutationResult } from "../report/mutation-result.js";
import { readSetupFlags, type SetupFlags } from "./options.js";
import { EXIT, printJson } from "./output.js";
import { showProgress } from "./progress.js";

type Flags = Omit<MutateOptions, keyof SetupFlags | "minScore"> &
  SetupFlags & { minScore?: string; verbose?: boolean; json?: boolean };

export default async function mutateCommand(scenarios: string[], flags: Flags): Promise<void> {
  const minScore = flags.minScore === undefined ? undefined : percentage(flags.minScore);
  const onProgress = (done: number, total: number): void => showProgress(done, total, "steps");
  const report = mutationResult(await mutate({ ...flags, ...readSetupFlags(flags), scenarios, minScore, onProgress }));
  if (flags.json) printJson(report);
  else process.stdout.write(mutationReport(report, flags.verbose));
  process.exitCode = EXIT[report.status];
}

/** 0.9 would pass nearly anything, and surely means 90. */
function percentage(text: string): number {
  const value = /^\d+(\.\d+)?%?$/.test(text) ? Number.parseFloat(text) : Number.NaN;
  if (value === 0 || (value <= 100 && (value > 1 || text.endsWith("%")))) return value;
  throw new InputError({
    message: `--min-score cannot be "${text}"`,
    next: "Give a percentage up to 100, such as 90.",
  });
}
