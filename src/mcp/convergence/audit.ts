import type { Verdict } from "../catalog/verdict.js";
import { isModern } from "../protocol/versions.js";

/** An RFC 3339 time. */
type Time = string;

interface Page {
  cursor?: string | null;
  nextCursor?: string | null;
  ttlMs?: number | null;
  receivedAt?: Time | null;
}

/** What is known of one client's view of one server's tools. It holds no arguments, results or secrets. */
export interface Evidence {
  protocolVersion: string;
  listChanged: boolean;
  observedAt: Time;
  /** The last change signal. */
  notificationAt?: Time | null;
  discoveryStartedAt?: Time | null;
  discoveryCompletedAt?: Time | null;
  pages?: Page[] | null;
  projection?: string | null;
  /** Of the client's last discovery, as it crossed the wire. */
  discoveredDigest?: string | null;
  /** Of what the client offers its model. */
  clientDigest?: string | null;
  /** Of a fresh walk by the monitor. */
  serverDigest?: string | null;
  /** The client's refresh policy. */
  maxAgeMs?: number | null;
  /** The notification streams. */
  subscriptions?: { acknowledgedAt?: Time | null; closedAt?: Time | null }[] | null;
}

export interface AuditResult {
  verdict: Verdict;
  reason: string;
  next: string;
}

const NEXT: Record<Verdict, string> = {
  converged: "Nothing to repair. This says nothing of calls, permissions or effects.",
  stale: "Stop selecting the affected tools, and refresh once.",
  incomplete: "Restart discovery once, from the first page.",
  unverifiable: "Report the missing signal, then reconnect or schedule a refresh.",
};

/** Milliseconds, with any finer digits. An absent time is NaN, so that no comparison with it holds. */
export function toMilliseconds(time: Time | null | undefined): number {
  if (!time) return Number.NaN;
  const finer = /\.\d{3}(\d+)/.exec(time)?.[1];
  return Date.parse(time) + (finer ? Number(`0.${finer}`) : 0);
}

/** Says whether a client's registry has converged on the server's catalog. The first rule that applies decides. */
export function audit(evidence: Evidence): AuditResult {
  const result = (verdict: Verdict, reason: string): AuditResult => ({ verdict, reason, next: NEXT[verdict] });
  if (!evidence.discoveryStartedAt) return result("unverifiable", "No discovery was started.");
  const gap = whyIncomplete(evidence);
  if (gap) return result("incomplete", gap);
  const lag = whyStale(evidence);
  if (lag) {
    // A change signal ends a TTL at once.
    const isPermitted = isTtlRunning(evidence) && !missedSignal(evidence);
    return result("stale", isPermitted ? `${lag} A ttlMs that is still running permits this.` : lag);
  }
  if (!evidence.discoveredDigest) return result("unverifiable", "The discovered digest is missing.");
  if (!evidence.clientDigest) return result("unverifiable", "The client's digest is missing.");
  const bound = freshnessBound(evidence);
  return bound
    ? result("converged", `Discovery is complete, the digests match, and ${bound}.`)
    : result("unverifiable", `The digests match, but nothing bounds their freshness: ${whyUnbounded(evidence)}.`);
}

function whyIncomplete({ discoveryStartedAt, discoveryCompletedAt, pages }: Evidence): string | undefined {
  if (!discoveryCompletedAt) return "Discovery started, but never completed.";
  if (toMilliseconds(discoveryCompletedAt) < toMilliseconds(discoveryStartedAt)) {
    return "The last discovery never completed: discoveryCompletedAt is that of an earlier one.";
  }
  if (!pages?.length) return "Discovery recorded no pages.";
  const followed = new Set<string | null>();
  let expected: string | null = null;
  for (const [index, { cursor = null, nextCursor = null }] of pages.entries()) {
    if (index === 0 && cursor !== null) return "Discovery did not start at the first page.";
    if (followed.has(cursor)) return `The cursor chain loops: page ${index + 1} repeats an earlier cursor.`;
    if (cursor !== expected) return `The cursor chain has a gap: page ${index + 1} does not follow page ${index}.`;
    followed.add(cursor);
    expected = nextCursor;
  }
  if (expected === null) return undefined;
  return followed.has(expected)
    ? "The cursor chain loops: the last page points back to an earlier one."
    : `Page ${pages.length} has a nextCursor that was never followed.`;
}

function missedSignal({ discoveryStartedAt, notificationAt }: Evidence): boolean {
  return toMilliseconds(discoveryStartedAt) <= toMilliseconds(notificationAt);
}

function whyStale(evidence: Evidence): string | undefined {
  const { discoveredDigest, clientDigest, serverDigest } = evidence;
  const differ = (a?: string | null, b?: string | null): boolean => Boolean(a && b && a !== b);
  if (missedSignal(evidence)) return "No discovery has started since the last change notification.";
  if (differ(discoveredDigest, clientDigest)) return "The client offers other tools than it discovered.";
  if (differ(discoveredDigest, serverDigest) || differ(clientDigest, serverDigest)) {
    return "The server's catalog differs from the client's.";
  }
  return undefined;
}

function freshnessBound(evidence: Evidence): string | undefined {
  const age = toMilliseconds(evidence.observedAt) - toMilliseconds(evidence.discoveryStartedAt);
  if (evidence.listChanged && isStreamOpen(evidence)) return "a change would have been signalled";
  if (age < (evidence.maxAgeMs ?? Number.NaN)) return "the client's maxAgeMs has not passed";
  return isTtlRunning(evidence) ? "the ttlMs of every page is still running" : undefined;
}

function isStreamOpen({ subscriptions, protocolVersion, discoveryStartedAt, observedAt }: Evidence): boolean {
  if (!subscriptions) return !isModern(protocolVersion);
  return subscriptions.some(
    ({ acknowledgedAt, closedAt }) =>
      toMilliseconds(acknowledgedAt) <= toMilliseconds(discoveryStartedAt) &&
      (!closedAt || toMilliseconds(closedAt) > toMilliseconds(observedAt)),
  );
}

/** A page without `receivedAt` arrived no sooner than the discovery started, so its TTL is counted from then. */
function isTtlRunning({ protocolVersion, pages, observedAt, discoveryStartedAt }: Evidence): boolean {
  const isRunning = ({ ttlMs, receivedAt }: Page): boolean =>
    (ttlMs ?? 0) > 0 && toMilliseconds(observedAt) < toMilliseconds(receivedAt ?? discoveryStartedAt) + ttlMs!;
  return isModern(protocolVersion) && (pages?.every(isRunning) ?? false);
}

function whyUnbounded({ listChanged, maxAgeMs, protocolVersion }: Evidence): string {
  return [
    listChanged ? "no notification stream has stayed open since discovery" : "the server does not declare listChanged",
    typeof maxAgeMs === "number" ? "maxAgeMs has passed" : "the client has no refresh policy",
    ...(isModern(protocolVersion) ? ["no ttlMs is running on every page"] : []),
  ].join(", and ");
}
