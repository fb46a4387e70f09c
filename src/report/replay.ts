import { existsSync } from "node:fs";
import type { CheckOptions } from "../check/run/options.js";
import { isShipped } from "../setup/scenario/library.js";
import type { Plan } from "../setup/scenario/plan.js";

/** The command that runs this scenario alone, with the same inputs, for a POSIX shell. One written in code has none. */
export function replayCommand({ name, file }: Plan, options: CheckOptions, seed: number): string | undefined {
  if (!existsSync(file)) return undefined;
  const { config, server, rules, alertmanager, backend, prometheus } = options;
  const flags = Object.entries({ config, server, rules, alertmanager, backend, prometheus, seed }).flatMap(
    ([flag, values]) => [values ?? []].flat().flatMap((value) => [`--${flag}`, String(value)]),
  );
  const scenario = isShipped(file) ? name : file.replace(/^-/, "./-");
  return ["mcp-firedrill", "run", scenario, ...flags].map(shellQuoted).join(" ");
}

function shellQuoted(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
