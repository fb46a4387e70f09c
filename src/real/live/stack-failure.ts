// A stack that faltered proves nothing about the rules, either way.

import { z } from "zod";
import type { StackFailure } from "../../check/judge/caveat.js";
import { ApiError, callApi } from "../../prometheus/api/request.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { WatchGap } from "../drill/alert-watch.js";
import type { Stack } from "../stack/stack.js";
import { storedSeries } from "./stored-series.js";

interface Played {
  origin: number;
  duration: number;
  /** In the reading of Prometheus. One no longer than `shortest`, the least interval of any rules, hides nothing. */
  gaps: WatchGap[];
  shortest: number;
  /** The targets that answered every scrape, but for `refusals` that the scenario asked for. */
  targets: Labels[];
  refusals: number;
}

export async function stackFailure(
  { prometheusUrl, alertmanagerUrl }: Stack,
  played: Played,
): Promise<StackFailure | undefined> {
  const { origin, duration, gaps, shortest, targets, refusals } = played;
  const gap = gaps.find(({ from, to }) => to > origin && to - from > shortest);
  if (gap) return { kind: "prometheus_unread", duration: gap.to - gap.from, error: gap.why };
  try {
    if (alertmanagerUrl) await callApi({ url: alertmanagerUrl }, "/api/v2/status", z.unknown());
    const ups = await Promise.all(
      targets.map((labels) =>
        storedSeries(prometheusUrl, { ...labels, __name__: "up" }, origin + 1, origin + duration),
      ),
    );
    const failed = ups.flat().reduce((sum, { values }) => sum + values.filter((up) => up === 0).length, 0);
    if (failed <= refusals) return undefined;
    return { kind: "scrapes_failed", count: failed - refusals };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { kind: "stack_gone", error: error.message };
  }
}
