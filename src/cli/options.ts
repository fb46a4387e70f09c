import { InputError } from "../base/problem.js";
import type { PrometheusMajor } from "../prometheus/promql/series.js";

export interface SetupFlags {
  seed?: string;
  prometheus?: string;
}

export function readSetupFlags({ seed, prometheus }: SetupFlags): {
  seed: number | undefined;
  prometheus: PrometheusMajor | undefined;
} {
  return {
    seed: seed === undefined ? undefined : wholeNumber("--seed", seed),
    prometheus: prometheus === undefined ? undefined : (Number(prometheus) as PrometheusMajor),
  };
}

/** An unset shell variable leaves nothing after `--`, and the command's default must not be tested in its place. */
export function refuseBareDashes(): void {
  if (process.argv.indexOf("--") !== process.argv.length - 1) return;
  throw new InputError({ message: "there is no command after --", next: "Give the program and its arguments." });
}

export function wholeNumber(flag: string, text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InputError({ message: `${flag} cannot be "${text}"`, next: "Give a whole number of at most 9 digits." });
}
