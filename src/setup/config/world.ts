// How the server and its callers behave.

import { z } from "zod";
import { HOUR, MINUTE, SECOND } from "../../base/duration.js";
import type { ConfigSection } from "./keys.js";
import { guessKey, positiveDuration } from "./keys.js";

/** Calls a second. */
export const DEFAULT_RATE = 2;

const PER = { s: SECOND, sec: SECOND, second: SECOND, m: MINUTE, min: MINUTE, minute: MINUTE, h: HOUR, hour: HOUR };
const RATE = new RegExp(`^(\\d+(?:\\.\\d+)?) ?/ ?(${Object.keys(PER).join("|")})$`);
const NOT_A_RATE = "expected calls with their unit, such as 2/s or 30/m";

export const rateSchema = z
  .string(NOT_A_RATE)
  .regex(RATE, NOT_A_RATE)
  .transform((text) => {
    const [, calls, unit] = RATE.exec(text)!;
    return (Number(calls) * SECOND) / PER[unit as keyof typeof PER];
  })
  .refine((rate) => rate > 0 && rate <= 1e6, "must be above 0, and at most 1000000/s");

export const worldKeys = {
  traffic: z
    .strictObject({ rate: rateSchema.optional(), latency: positiveDuration.optional(), guess: guessKey })
    .optional()
    .describe("The healthy load: 2/s and 80ms by default."),
};

export interface WorldSettings {
  /** `rate` is calls a second. */
  traffic: { rate: number; latency: number };
}

export function readWorld({ value }: ConfigSection<typeof worldKeys>): WorldSettings {
  return { traffic: { rate: value.traffic?.rate ?? DEFAULT_RATE, latency: value.traffic?.latency ?? 80 } };
}
