import type { PrometheusMajor } from "../promql/series.js";
import { type RunOptions, run } from "../run/run.js";
import { wholeNumber } from "./options.js";
import { deliver, type ReportFlags, showProgress } from "./reports.js";

type Flags = Omit<RunOptions, "seed" | "prometheus"> & ReportFlags & { seed?: string; prometheus?: string };

export default async function runCommand(scenarios: string[], flags: Flags): Promise<void> {
  const seed = flags.seed === undefined ? undefined : wholeNumber("--seed", flags.seed);
  const prometheus = flags.prometheus === undefined ? undefined : (Number(flags.prometheus) as PrometheusMajor);
  const charts = flags.html !== undefined;
  deliver(
    await run({ ...flags, scenarios, seed, prometheus, charts, onProgress: showProgress, onNotice: console.error }),
    flags,
  );
}
