import { InputError } from "../base/problem.js";
import type { CheckOptions } from "../check/run/options.js";
import type { Report } from "../report/result.js";
import { runServers } from "../testing/run-servers.js";
import { readSetupFlags, type SetupFlags } from "./options.js";
import { deliver, type ReportFlags, showProgress } from "./reports.js";

type Flags = Omit<CheckOptions, keyof SetupFlags> & SetupFlags & ReportFlags & { watch?: boolean };

export default async function runCommand(scenarios: string[], flags: Flags): Promise<void> {
  const options = { ...flags, ...readSetupFlags(flags), scenarios, charts: flags.html !== undefined };
  const play = (): Promise<Report> =>
    runServers({ ...options, advice: !flags.watch, onProgress: showProgress, onNotice: console.error });
  if (!flags.watch) return deliver(await play(), flags);
  if ([flags.rules, flags.alertmanager, flags.config, flags.baseline].flat().includes("-"))
    throw new InputError({ message: "--watch cannot watch standard input", next: "Name a file instead of -." });
  await (await import("./watch.js")).watch(play, flags);
}
