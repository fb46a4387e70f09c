import type { expect } from "vitest";
import type { AnyResult } from "../account.js";

/** No test here measures speed, and one may wait for the runs before it. This only ends a hang. */
export const PATIENCE = 600_000;

/** A failure points at the line of the test file that `origin` was made under, and not into this package. */
export function expectPass(result: AnyResult, origin: Error, check: typeof expect): void {
  try {
    check(result).toPassDrill();
  } catch (error) {
    const frames = origin.stack!.split("\n").slice(1);
    throw Object.assign(error as Error, { stack: [String(error), ...frames].join("\n") });
  }
}
