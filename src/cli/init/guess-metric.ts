// What a metric's name suggests that it measures.

import { isPlatformMetric } from "../../check/rules/platform.js";
import type { Layer } from "../../model/recording.js";
import type { SampledFamily } from "../../prometheus/scrape/exposition.js";

export type GuessedKind = "count" | "time" | "size" | "inflight";

const has = (name: string, words: string): boolean => new RegExp(`(^|[_.])(${words})s?([_.]|$)`, "i").test(name);

const TRAFFIC =
  "request|call|invocation|execution|operation|response|error|failure|timeout|quer(y|ie)|duration|latency|second";

/** What a server does besides answering calls. Its failures are not those of calls. */
const OTHER_WORK =
  "session|connection|cache|health|startup|gc|retr(y|ie)|websocket|job|trace|span|log|otlp|telemetry|export(er)?|config|reload|backup|cron|migration";

/** Undefined for what no layer of ours could make, such as a queue's depth. */
export function guessKind({ name, type }: Pick<SampledFamily, "name" | "type">): GuessedKind | undefined {
  if (type === "histogram" || type === "summary") {
    if (has(name, "byte|size")) return has(name, "response|result") ? "size" : undefined;
    return has(name, "second|millisecond|ms|duration|latency|time") ? "time" : undefined;
  }
  if (type === "counter" || (type === "unknown" && has(name, "total|count"))) {
    return has(name, "second|byte|millisecond|token") ? undefined : "count";
  }
  return has(name, "in_?flight|in_?progress|active|concurrent|running") && !has(name, "max|limit")
    ? "inflight"
    : undefined;
}

export function guessLayer(name: string, labels: ReadonlyMap<string, string[]>): Layer | undefined {
  const hasLabel = (pattern: RegExp): boolean => [...labels.keys()].some((label) => pattern.test(label));
  const hasValue = (pattern: RegExp): boolean =>
    [...labels.values()].some((values) => values.every((one) => pattern.test(one)));
  if (isPlatformMetric(name) || has(name, OTHER_WORK)) return undefined;
  if (has(name, "downstream|upstream|dependency|backend|db|database|external|outbound|outgoing|http_client")) {
    return has(name, TRAFFIC) ? "dependency" : undefined;
  }
  if (has(name, "auth|authentication|rate_?limit(ed)?")) return "http";
  if (hasLabel(/^(mcp_|gen_ai_)?tool(_name)?$/) && !has(name, "http")) return "handler";
  if (!has(name, TRAFFIC)) return undefined;
  if (has(name, "ingress|nginx|envoy|traefik|haproxy|proxy")) return "edge";
  if (has(name, "tool")) return "handler";
  if (has(name, "http") || hasValue(/^[1-5](\d\d|xx)$/) || hasValue(/^(GET|POST|DELETE)$/)) return "http";
  return has(name, "mcp|handler|rpc|jsonrpc|request") ? "handler" : undefined;
}

const AUTH = ["auth_invalid_token", "auth_insufficient_scope", "forbidden"];

/** Where a name could mean more or less, the guess is less: a gap that isn't one is better than a pass that isn't. */
export function guessWhen(name: string, layer: string): unknown {
  const isFailure = has(name, "error|failure|failed|denied|rejected|rejection|exception");
  if (has(name, "rate_?limit(ed)?")) return "rate_limited";
  if (has(name, "timeout")) return ["timeout", "dependency_timeout"];
  if (isFailure && isAuth(name)) return AUTH;
  if (isFailure) return layer === "http" || layer === "edge" ? { http_class: "5xx" } : "failed";
  return has(name, "success|successful|succeeded") ? "ok" : undefined;
}

function isAuth(name: string): boolean {
  return has(name, "auth|authentication");
}

/** An authentication counter calls everything else a success. */
export function guessMap(name: string, healthy: string, failed: string): Record<string, string> {
  return isAuth(name) ? { auth_invalid_token: failed, else: healthy } : { ok: healthy, else: failed };
}

/** A family that needs no layer. `values` are the sampled ones. A process can't report its own death, hence `exporter`. */
export function guessLayerless(name: string, values: number[]): Record<string, unknown> | undefined {
  const isOne = values.length === 1 && values[0] === 1;
  if (isPlatformMetric(name)) return undefined;
  if (name.endsWith("_info") && isOne) return { constant: 1 };
  if (!has(name, "health|healthy|ready|readiness")) return undefined;
  if (!name.endsWith("_total")) return isOne ? { status: "ready", exporter: "server" } : undefined;
  const ready = has(name, "error|failure|failed") ? false : has(name, "success|successes") || [true, false];
  return { count: "check", when: { ready }, exporter: "server" };
}
