// The gaps that a team knows of, and how fast it detects the rest. Against it, only what gets worse fails.

import { z } from "zod";
import type { Located } from "../../base/document.js";
import { SECOND } from "../../base/duration.js";
import { ownValue } from "../../base/own-value.js";
import type { Place } from "../../base/problem.js";
import { duration, formatKey } from "../../base/validate.js";
import { LINKS, type Status } from "../judge/check-result.js";
import { firstNotification } from "./first-notification.js";
import type { CheckSummary, RunSummary } from "./summary.js";

/** From worst to best. */
const BREAKS = [...LINKS, "unknown"] as const;

const gap = z.strictObject({
  reason: z.string().trim().min(1, "say why this gap is accepted"),
  expires: z.iso.date("expected a date such as 2027-06-30").optional(),
  protocols: z.array(z.string()).optional(),
  unmet: z.record(z.string(), z.enum(BREAKS)).optional(),
});

export const baselineSchema = z.strictObject({
  format: formatKey,
  gaps: z.record(z.string(), gap).nullish(),
  detection: z.record(z.string(), z.record(z.string(), duration)).nullish(),
});

export type Baseline = Located<z.output<typeof baselineSchema>>;

/** Slower by this share, and by more than one evaluation, is clearly slower. */
const TOLERANCE = 0.25;

export function unmetChecks<T extends CheckSummary>({ expectations }: { expectations: T[] }): T[] {
  return expectations.filter(({ status }) => status === "fail" || status === "unknown");
}

/** In a gap, the key of the time until someone else hears of the fault. That alert can be weakened too. */
export const ANYONE = "anyone";

/** The seconds until each expected notification, and until any at all. Infinity if it never came. */
export function detectionTimes(result: RunSummary): Map<string, number> {
  const times = new Map<string, number>();
  for (const { expected, told, after = Infinity } of result.expectations) {
    if (told) times.set(expected, Math.max(after, times.get(expected) ?? 0));
  }
  return times.size > 0 ? times.set(ANYONE, firstNotification(result)?.after ?? Infinity) : times;
}

/** `known` excuses a failure. `slower` fails a pass. `check` is an index into the run's checks. */
export type BaselineComparison = { place: Place } & (
  | { state: "known"; reason: string }
  | { state: "closed" }
  | { state: "expired"; reason: string; expires: string }
  | { state: "worse"; check: number }
  | { state: "slower"; expected: string; now: number; was: number }
);

/** `today` is an ISO date. `evaluation` is the interval, in milliseconds. */
export function compareWithBaseline(
  result: RunSummary,
  { value, placeOf }: Baseline,
  today: string,
  evaluation: number,
): BaselineComparison | undefined {
  const listed = ownValue(value.gaps, result.name);
  const known = listed?.protocols?.includes(result.protocol) === false ? undefined : listed;
  const place = placeOf(["gaps", result.name]);
  if (result.status !== "pass") {
    if (!known) return undefined;
    if (known.expires !== undefined && known.expires < today) {
      return { state: "expired", reason: known.reason, expires: known.expires, place };
    }
    const worse = unmetChecks(result).find(({ expected, brokenLink, cause }) => {
      if (!known.unmet) return cause === "error";
      const was = ownValue(known.unmet, expected);
      return was === undefined || BREAKS.indexOf(brokenLink ?? "unknown") < BREAKS.indexOf(was);
    });
    if (worse) return { state: "worse", check: result.expectations.indexOf(worse), place };
  }
  for (const [expected, after] of detectionTimes(result)) {
    const was = ownValue(ownValue(value.detection, result.name), expected);
    if (was === undefined || after * SECOND - was <= Math.max(was * TOLERANCE, evaluation)) continue;
    return {
      state: "slower",
      expected,
      now: after * SECOND,
      was,
      place: placeOf(["detection", result.name, expected]),
    };
  }
  if (!known) return undefined;
  if (result.status === "pass") return { state: "closed", place };
  return { state: "known", reason: known.reason, place };
}

/** What the baseline has of a run that has got worse: its times in milliseconds, and the links at which it broke. */
export interface Past {
  place: Place;
  times: Record<string, number>;
  unmet?: Record<string, (typeof BREAKS)[number]>;
}

export function pastOfRegression(
  result: RunSummary,
  { value, placeOf }: Baseline,
  comparison: BaselineComparison | undefined,
): Past | undefined {
  const isWorse = comparison ? ["worse", "slower"].includes(comparison.state) : result.status !== "pass";
  if (!isWorse) return undefined;
  const times = ownValue(value.detection, result.name) ?? {};
  const gap = comparison && ownValue(value.gaps, result.name);
  return { place: comparison?.place ?? placeOf(["detection", result.name]), times, unmet: gap && (gap.unmet ?? {}) };
}

/** What a result counts as, given the baseline. */
export function effectiveStatus({
  status,
  baseline,
}: {
  status: Status;
  baseline?: Pick<BaselineComparison, "state">;
}): Status | "known" {
  if (baseline?.state === "known") return "known";
  return baseline?.state === "slower" ? "fail" : status;
}
