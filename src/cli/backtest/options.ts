// The options that say where the history is, and which part of it. Nothing here sends a request.

import { DAY, formatDuration, parseDuration, SECOND } from "../../base/duration.js";
import { LIMITS } from "../../base/limits.js";
import { lengthOf, type Period, parseTime } from "../../base/period.js";
import type { Redactor } from "../../mcp/probe/redact.js";
import type { Api } from "../../prometheus/api/request.js";
import type { Config } from "../../setup/config/config.js";
import { type ApiFlags, apiOf } from "../api-options.js";
import { withSettings } from "../drill-settings.js";
import { usage } from "../target-options.js";

export interface HistoryFlags extends ApiFlags {
  since?: string;
  until?: string;
}

const DEFAULT_LENGTH = 7 * DAY;

/** `drill.prometheus` is often a staging stack, so it is no default. Its credentials serve only its own address. */
export async function historyApi(flags: HistoryFlags, { backtest, drill }: Config, redactor: Redactor): Promise<Api> {
  const prometheus = backtest?.prometheus ?? (flags.prometheus === undefined ? undefined : drill?.prometheus);
  const api = await apiOf("prometheus", withSettings(flags, { prometheus }), redactor);
  if (api) return api;
  throw usage(
    "a backtest needs --prometheus",
    "Give the URL of its API, here or as backtest.prometheus in firedrill.yaml.",
  );
}

export function readPeriod({ since, until }: HistoryFlags, { backtest }: Config, now: number): Period {
  const to = until === undefined || until === "now" ? Math.floor(now / SECOND) * SECOND : timeOf("--until", until, now);
  const from = since === undefined ? to - (backtest?.since ?? DEFAULT_LENGTH) : timeOf("--since", since, to);
  // What has not happened yet has no history. A time that is only just ahead is another machine's clock.
  const period = { from, to: Math.min(to, now) };
  if (to > now + DAY / 24) throw usage("--until is in the future", "Give an earlier time, or leave it out.");
  if (lengthOf(period) <= 0) throw usage("--since must lie before --until", "Give a duration, such as --since 7d.");
  if (lengthOf(period) > LIMITS.historyMs)
    throw usage(`the period is longer than the limit of ${formatDuration(LIMITS.historyMs)}`, "Give a later --since.");
  return period;
}

/** A duration counts back from `end`. */
function timeOf(flag: string, text: string, end: number): number {
  const back = parseDuration(text);
  const isUnix = /^\d{9,10}(\.\d+)?$/.test(text);
  const time = back !== undefined ? end - back : isUnix ? Math.round(Number(text) * SECOND) : parseTime(text);
  if (time !== undefined) return time;
  throw usage(
    `${flag} cannot be "${text}"`,
    "Give a duration such as 7d, a time with its zone such as 2026-03-10T14:00:00Z, a date, or Unix seconds.",
  );
}
