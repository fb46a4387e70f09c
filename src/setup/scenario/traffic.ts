import type { Config } from "../config/config.js";
import type { Traffic } from "./schema.js";

/** Calls a second. A threshold on a count of errors is reached at one load and not at another, so the team's matters. */
export function rateFor(written: Traffic | undefined, { traffic: { rate }, hasOwnRate }: Config): number {
  if (written === undefined) return rate;
  if (typeof written === "number") return written;
  if ("multiple" in written) return rate * written.multiple;
  if ("at_most" in written) return Math.min(written.at_most, rate);
  return hasOwnRate ? rate : written.default;
}
