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

export function wholeNumber(flag: string, text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InputError({ message: `${flag} cannot be "${text}"`, next: "Give a whole number of at most 9 digits." });
}
