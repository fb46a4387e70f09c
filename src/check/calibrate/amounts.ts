// What a histogram observes: seconds, milliseconds or bytes.

import type { Family } from "../../model/metrics/family.js";
import type { Counted } from "./readings.js";

export type Amount = "s" | "ms" | "bytes";

/** For clocks that count whole milliseconds, and a timer that stops just after the answer has left. */
const SLACK_MS = 25;
/** No one's bounds in seconds go this far, and few in milliseconds stop short of it. */
const MILLISECOND_BOUNDS = 1000;

/** A server can't time a request as longer than its caller did. If the dependency held it, it times at least half. */
function isPossible(amount: Amount, { mean, experiment: { trial, milliseconds, bytes } }: Counted): boolean {
  if (mean === undefined || trial === "cancellation" || trial === "hang_up") return true;
  if (amount === "bytes") return trial !== "call" || (mean >= bytes / 4 && mean <= bytes * 2);
  const ms = amount === "s" ? mean * 1000 : mean;
  return ms <= milliseconds * 1.1 + SLACK_MS && ms >= (trial === "dependency_timeout" ? milliseconds / 2 : 0);
}

export function fitsAmounts({ measure, inMilliseconds }: Family, reading: Counted): boolean {
  return measure === "time" ? isPossible(inMilliseconds ? "ms" : "s", reading) : true;
}

/** `isSure` is false where the sums would allow another meaning too. */
export function fitAmount(counted: Counted[], bounds: number[]): { amount: Amount; isSure: boolean } | undefined {
  const timed = counted.filter(({ mean }) => mean !== undefined);
  const possible = (["s", "ms", "bytes"] as const).filter((amount) => timed.every((one) => isPossible(amount, one)));
  const wasHeld = timed.some(({ experiment }) => experiment.trial === "dependency_timeout");
  // Like requests have the same size, and never take the same time.
  const isSteady = timed.every(({ mean }) => Number.isInteger(mean));
  const time = possible.filter((amount) => amount !== "bytes");
  if (wasHeld && time.length > 0) return { amount: time[0]!, isSure: true };
  const call = timed.find(({ experiment }) => experiment.trial === "call");
  const listing = timed.find(({ experiment }) => experiment.trial === "listing");
  const isSize = ({ mean, experiment: { bytes } }: Counted): boolean => mean! >= bytes / 4 && mean! <= bytes * 2;
  if (call && time.length === 0 && possible.includes("bytes"))
    return !listing || isSize(listing) ? { amount: "bytes", isSure: listing !== undefined } : undefined;
  if (time.length === 0 || (isSteady && timed.some(({ mean }) => mean! > 0))) return undefined;
  const likely = Math.max(0, ...bounds) >= MILLISECOND_BOUNDS ? "ms" : "s";
  // Milliseconds that could be seconds would mean that no call took more than some microseconds. A timer that gives
  // seconds to buckets in milliseconds is the commoner thing.
  const amount = isSteady && time.includes(likely) ? likely : time[0]!;
  return { amount, isSure: !isSteady && (amount === likely || bounds.length === 0) };
}
