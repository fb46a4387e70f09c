// What the sections of firedrill.yaml share.

import { z } from "zod";
import type { Located } from "../../base/document.js";
import { formatDuration, SECOND } from "../../base/duration.js";
import { inputExists } from "../../base/read.js";
import { duration } from "../../base/validate.js";
import { STEADY_WINDOW } from "../../model/recording.js";

export const pathKey = z.string().min(1);
export const positiveDuration = duration.refine((ms) => ms > 0, "must be longer than 0");

export const guessKey = z
  .boolean()
  .optional()
  .describe("Marks this as unconfirmed. A pass that depends on it is `unknown`.");

export const vouchKey = z
  .array(z.string())
  .optional()
  .describe("What you have checked yourself. An `unknown` result gives the name to add.");

export const INTERVAL_RANGE = `must be from 1s to ${formatDuration(STEADY_WINDOW)}`;
export const isInterval = (ms: number): boolean => ms >= SECOND && ms <= STEADY_WINDOW;

/** Some of the file's keys, once they are checked. `near` resolves a path against the file's folder. */
export interface ConfigSection<Keys extends z.ZodRawShape> extends Located<z.output<z.ZodObject<Keys>>> {
  near(path: string): string;
}

/** The name of something shipped, unless a file has that name. */
export function nameOrPath(text: string, near: (path: string) => string): string {
  return /^[\w-]+$/.test(text) && !inputExists(near(text)) ? text : near(text);
}
