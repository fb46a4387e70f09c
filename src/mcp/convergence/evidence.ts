// Checked without zod, which takes longer to load than the whole audit may.
import type { Path } from "../../base/document.js";
import { unquoted } from "../../base/quoted.js";
import { didYouMean } from "../../base/suggest.js";
import { PROJECTION } from "../catalog/digest.js";
import { type Flaw, isObject } from "../catalog/tool.js";
import { type Evidence, millisecondsOf } from "./audit.js";

type Check = (value: unknown, path: Path) => Flaw | undefined;

function nameOf(path: Path): string {
  return path.length > 0 ? path.join(".") : "the evidence";
}

function expecting(expected: string, fits: (value: unknown) => boolean): Check {
  return (value, path) => (fits(value) ? undefined : { path, message: `${nameOf(path)} must be ${expected}` });
}

function recordOf(fields: Record<string, Check>, required: string[] = []): Check {
  return (value, path) => {
    if (!isObject(value)) return { path, message: `${nameOf(path)} must be an object` };
    for (const [key, field] of Object.entries(value)) {
      // A misspelt key would be missing evidence, such as a notification that never came.
      if (!Object.hasOwn(fields, key)) {
        return { path: [...path, key], message: `unknown key "${key}"`, next: didYouMean(key, Object.keys(fields)) };
      }
      const flaw = field === null && !required.includes(key) ? undefined : fields[key]!(field, [...path, key]);
      if (flaw && fields[key]!(unquoted(field), [])) return flaw;
      if (flaw) value[key] = unquoted(field);
    }
    const missing = required.find((key) => !(key in value));
    return missing ? { path, message: `${missing} is missing`, next: `Add "${missing}".` } : undefined;
  };
}

function listOf(check: Check): Check {
  return (value, path) =>
    Array.isArray(value)
      ? value.map((item, index) => check(item, [...path, index])).find(Boolean)
      : { path, message: `${nameOf(path)} must be a list` };
}

function isTime(value: unknown): boolean {
  const match = /^(\d{4}-\d\d-(\d\d))[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/i.exec(
    typeof value === "string" ? value : "",
  );
  // Date.parse takes 30 February for a day in March.
  return match !== null && !Number.isNaN(Date.parse(match[0])) && new Date(match[1]!).getUTCDate() === Number(match[2]);
}

const time = expecting("an RFC 3339 time with its offset, such as 2027-01-01T10:05:00Z", isTime);
const text = expecting("a string", (value) => typeof value === "string");

const checkEvidence = recordOf(
  {
    format: expecting("1: for a newer format, upgrade mcp-firedrill", (value) => value === 1),
    protocolVersion: expecting("a revision, such as 2025-11-25", (value) => /^\d{4}-\d\d-\d\d$/.test(String(value))),
    listChanged: expecting("true or false", (value) => typeof value === "boolean"),
    observedAt: time,
    notificationAt: time,
    discoveryStartedAt: time,
    discoveryCompletedAt: time,
    pages: listOf(
      recordOf({
        cursor: text,
        nextCursor: text,
        ttlMs: expecting("a number of milliseconds", Number.isFinite),
        cacheScope: text,
        receivedAt: time,
      }),
    ),
    projection: expecting(`"${PROJECTION}", the only projection`, (value) => value === PROJECTION),
    discoveredDigest: text,
    clientDigest: text,
    serverDigest: text,
    maxAgeMs: expecting("a number of milliseconds, 0 or more", (value) => typeof value === "number" && value >= 0),
    subscriptions: listOf(recordOf({ acknowledgedAt: time, closedAt: time })),
  },
  ["protocolVersion", "listChanged", "observedAt"],
);

/** The evidence in a parsed file. */
export function evidenceIn(value: unknown): Evidence | Flaw {
  const evidence = value as Evidence;
  return checkEvidence(value, []) ?? flawOfOrder(evidence) ?? evidence;
}

/** A discovery that lies in the future would pass for a fresh one. */
function flawOfOrder({ discoveryStartedAt, discoveryCompletedAt, pages, observedAt }: Evidence): Flaw | undefined {
  const times = [
    { path: ["discoveryStartedAt"], at: discoveryStartedAt },
    { path: ["discoveryCompletedAt"], at: discoveryCompletedAt },
    ...(pages ?? []).map((page, index) => ({ path: ["pages", index, "receivedAt"], at: page.receivedAt })),
  ];
  const { path } = times.find(({ at }) => millisecondsOf(at) > millisecondsOf(observedAt)) ?? {};
  if (!path) return undefined;
  return {
    path,
    message: `${nameOf(path)} is later than observedAt`,
    next: "Take every time from the same clock, and check the offsets.",
  };
}
