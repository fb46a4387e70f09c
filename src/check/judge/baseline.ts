// The gaps that a team knows of, and how fast it detects the rest. Against it, only what gets worse fails.
import { z } from "zod";
import type { Located } from "../../base/document.js";
import { SECOND } from "../../base/duration.js";
import { duration, formatKey } from "../../base/validate.js";
import { firstWord } from "./first-word.js";
import type { BaselineNote, ExpectationResult, ScenarioResult } from "./result.js";
import { LINKS, roughly, type Status } from "./ruling.js";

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

export function unmetIn({ expectations }: ScenarioResult): ExpectationResult[] {
  return expectations.filter(({ status }) => status === "fail" || status === "unknown");
}

/** In a gap, the key of the time until someone else hears of the fault. That alert can be weakened too. */
export const ANYONE = "anyone";

/** The seconds until each expected word, and until any at all. Infinity if it never came. */
export function timesIn(result: ScenarioResult): Map<string, number> {
  const times = new Map<string, number>();
  for (const { expected, told, after = Infinity } of result.expectations) {
    if (told) times.set(expected, Math.max(after, times.get(expected) ?? 0));
  }
  return times.size > 0 ? times.set(ANYONE, firstWord(result)?.after ?? Infinity) : times;
}

/** `today` is an ISO date. `evaluation` is the interval, in milliseconds. */
export function compare(
  result: ScenarioResult,
  { value, placeOf }: Baseline,
  today: string,
  evaluation: number,
): BaselineNote | undefined {
  const listed = own(value.gaps, result.name);
  const known = listed?.protocols?.includes(result.protocol) === false ? undefined : listed;
  const place = placeOf(["gaps", result.name]);
  if (result.status !== "pass") {
    if (!known) return undefined;
    if (known.expires !== undefined && known.expires < today) {
      return { state: "expired", message: `this gap was accepted only until ${known.expires}: ${known.reason}`, place };
    }
    const worse = unmetIn(result).find(({ expected, brokenLink, cause }) => {
      if (!known.unmet) return cause === "error";
      const was = own(known.unmet, expected);
      return was === undefined || BREAKS.indexOf(brokenLink ?? "unknown") < BREAKS.indexOf(was);
    });
    if (worse) return { state: "worse", message: `the baseline doesn't know of this: ${worse.message}`, place };
  }
  for (const [expected, after] of timesIn(result)) {
    const was = own(own(value.detection, result.name), expected);
    if (was === undefined || after * SECOND - was <= Math.max(was * TOLERANCE, evaluation)) continue;
    const now = after === Infinity ? "never comes" : `takes ${roughly(after * SECOND)}`;
    const message = `${expected === ANYONE ? "word to anyone" : expected} ${now}, where the baseline has ${roughly(was)}`;
    return { state: "slower", message, place: placeOf(["detection", result.name, expected]) };
  }
  if (!known) return undefined;
  if (result.status === "pass")
    return { state: "closed", message: "this gap is closed: take it out of the baseline", place };
  return { state: "known", message: known.reason, place };
}

/** What a result counts as, given the baseline. */
export function standingOf({ status, baseline }: ScenarioResult): Status | "known" {
  if (baseline?.state === "known") return "known";
  return baseline?.state === "slower" ? "fail" : status;
}

function own<T>(record: Record<string, T> | null | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}
