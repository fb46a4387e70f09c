// All of zod takes longer to load than the whole audit may.
import * as z from "zod/mini";
import type { Path } from "../../base/document.js";
import { unquoted } from "../../base/quoted.js";
import { didYouMean } from "../../base/suggest.js";
import { PROJECTION } from "../catalog/digest.js";
import type { ValueProblem } from "../catalog/tool.js";
import { type Evidence, toMilliseconds } from "./audit.js";

function isTime(value: unknown): boolean {
  const match = /^(\d{4}-\d\d-(\d\d))[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/i.exec(
    typeof value === "string" ? value : "",
  );
  // Date.parse takes 30 February for a day in March.
  return match !== null && !Number.isNaN(Date.parse(match[0])) && new Date(match[1]!).getUTCDate() === Number(match[2]);
}

/** A misspelt key would be missing evidence, such as a notification that never came. */
function object<Shape extends z.core.$ZodLooseShape>(shape: Shape): z.ZodMiniObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys" ? didYouMean(issue.keys[0]!, Object.keys(shape)) : "an object",
  });
}

function maybeQuoted<T>(schema: z.ZodMiniType<T>): z.ZodMiniType<T> {
  return z.pipe(
    z.transform((value) => unquoted(value) ?? value),
    schema,
  );
}

// Each message says what the value must be.
const time = z.custom<string>(isTime, "an RFC 3339 time with its offset, such as 2027-01-01T10:05:00Z");
const maybeTime = z.nullish(time);
const maybeText = z.nullish(z.string("a string"));

const page = object({
  cursor: maybeText,
  nextCursor: maybeText,
  ttlMs: z.nullish(maybeQuoted(z.number("a number of milliseconds"))),
  cacheScope: maybeText,
  receivedAt: maybeTime,
});

const schema = object({
  format: z.nullish(maybeQuoted(z.literal(1, "1: for a newer format, upgrade mcp-firedrill"))),
  protocolVersion: z.string("a revision, such as 2025-11-25").check(z.regex(/^\d{4}-\d\d-\d\d$/)),
  listChanged: maybeQuoted(z.boolean("true or false")),
  observedAt: time,
  notificationAt: maybeTime,
  discoveryStartedAt: maybeTime,
  discoveryCompletedAt: maybeTime,
  pages: z.nullish(z.array(page, "a list")),
  projection: z.nullish(z.literal(PROJECTION, `"${PROJECTION}", the only projection`)),
  discoveredDigest: maybeText,
  clientDigest: maybeText,
  serverDigest: maybeText,
  maxAgeMs: z.nullish(maybeQuoted(z.number("a number of milliseconds, 0 or more").check(z.gte(0)))),
  subscriptions: z.nullish(z.array(object({ acknowledgedAt: maybeTime, closedAt: maybeTime }), "a list")),
});

/** The evidence in a parsed file. */
export function evidenceIn(value: unknown): Evidence | ValueProblem {
  const { data, error } = schema.safeParse(value, { reportInput: true });
  if (data) return flawOfOrder(data) ?? data;
  // A misspelt key explains a missing one.
  const unknown = error.issues.find((issue) => issue.code === "unrecognized_keys");
  if (unknown) {
    const [key] = unknown.keys as [string];
    return { path: [...unknown.path, key], message: `unknown key "${key}"`, next: unknown.message };
  }
  const { path, input, message } = error.issues[0]!;
  const name = nameOf(path);
  if (input === undefined && path.length > 0) return { path, message: `${name} is missing`, next: `Add "${name}".` };
  return { path, message: `${name} must be ${message}` };
}

function nameOf(path: Path): string {
  return path.length > 0 ? path.join(".") : "the evidence";
}

/** A discovery that lies in the future would pass for a fresh one. */
function flawOfOrder({
  discoveryStartedAt,
  discoveryCompletedAt,
  pages,
  observedAt,
}: Evidence): ValueProblem | undefined {
  const times = [
    { path: ["discoveryStartedAt"], at: discoveryStartedAt },
    { path: ["discoveryCompletedAt"], at: discoveryCompletedAt },
    ...(pages ?? []).map((page, index) => ({ path: ["pages", index, "receivedAt"], at: page.receivedAt })),
  ];
  const { path } = times.find(({ at }) => toMilliseconds(at) > toMilliseconds(observedAt)) ?? {};
  if (!path) return undefined;
  return {
    path,
    message: `${nameOf(path)} is later than observedAt`,
    next: "Take every time from the same clock, and check the offsets.",
  };
}
