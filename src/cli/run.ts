import type { CheckOptions } from "../check/run/options.js";
import { runServers } from "../testing/run-servers.js";
import { readSetupFlags, type SetupFlags } from "./options.js";
import { deliver, type ReportFlags, showProgress } from "./reports.js";

type Flags = Omit<CheckOptions, keyof SetupFlags> & SetupFlags & ReportFlags;

export default async function runCommand(scenarios: string[], flags: Flags): Promise<void> {
  const options = { ...flags, ...readSetupFlags(flags), scenarios, charts: flags.html !== undefined };
  deliver(await runServers({ ...options, onProgress: showProgress, onNotice: console.error }), flags);
}
