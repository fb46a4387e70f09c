import type { Config } from "../config/config.js";
import { DEFAULT_RATE } from "../config/world.js";
import { isShipped, type Scenario } from "./library.js";

/** Below ten calls a minute, the scarcity is what a scenario is about. */
const SCARCE = 10 / 60;

/**
 * The rate at which to play what a scenario wrote. A threshold on a count of errors is reached at one load and not at
 * another, so a shipped scenario runs at the team's: it slows down only to save time, and a surge is a multiple.
 */
export function rateFor(written: number | undefined, { file }: Scenario, { traffic, hasOwnRate }: Config): number {
  if (written === undefined) return traffic.rate;
  if (!hasOwnRate || !isShipped(file)) return written;
  return written < SCARCE ? Math.min(written, traffic.rate) : traffic.rate * Math.max(1, written / DEFAULT_RATE);
}
