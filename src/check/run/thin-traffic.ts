import type { Caveat } from "../judge/caveat.js";
import type { RunRecord } from "../judge/record.js";

/** No sound rule tells anyone of fewer failures than this. */
const FEWEST_CALLS = 5;

/** Faults that were aimed at part of the traffic, and found next to none there, say nothing of silent rules. */
export function thinTrafficCaveats({ plan: { disturbances }, seen }: Pick<RunRecord, "plan" | "seen">): Caveat[] {
  const calls = seen.touched.reduce((sum, count) => sum + count, 0);
  const isThin = calls > 0 && calls < FEWEST_CALLS && disturbances.every(({ isNarrow }) => isNarrow);
  return isThin ? [{ about: "silence", reason: { kind: "thin_traffic", calls } }] : [];
}
