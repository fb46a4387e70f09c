import { relative } from "node:path";
import { InputError } from "../base/problem.js";
import { inputExists } from "../base/read.js";
import { WatchedFiles } from "../base/watch.js";
import { changesReport } from "../report/changes.js";
import type { Report } from "../report/result.js";
import { CONFIG_NAMES } from "../setup/config/find.js";
import { printProblems } from "./output.js";
import { deliver, emptyReportFiles, type ReportFlags } from "./reports.js";

/** Plays again after each save, until the process is stopped. A save is compared with the last run that had a result. */
export async function watch(
  play: () => Promise<Report>,
  flags: ReportFlags & { config?: string | undefined },
): Promise<never> {
  const out = flags.json ? process.stderr : process.stdout;
  let last: Report | undefined;
  let saved: string[] = [];
  let config: string | undefined;
  // Without its config, a run would test the reference in its place, and pass.
  const playOwn = (): Promise<Report> => {
    const found = flags.config ?? CONFIG_NAMES.find((name) => inputExists(name));
    if (config && !found) throw new InputError({ file: config, message: "this file has gone", next: "Restore it." });
    config = found;
    return play();
  };
  for (;;) {
    const files = new WatchedFiles();
    try {
      const report = await files.during(playOwn);
      deliver(report, flags);
      if (last) out.write(`\n${changesReport(last, report, [...new Set(saved)], flags.verbose)}`);
      [last, saved] = [report, []];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      printProblems(error.problems, flags.json === true);
      if (last) emptyReportFiles(flags);
    }
    out.write("\nWatching for changes. Press Ctrl-C to stop.\n");
    saved.push(...(await files.nextChange()).map((path) => relative("", path)));
    if (flags.json) continue;
    console.clear();
    out.write("\n");
  }
}
