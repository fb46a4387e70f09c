// From versions of the files to whom each would have told, and whether it catches the listed incidents.

import { HOUR } from "../../base/duration.js";
import { joined, type Period } from "../../base/period.js";
import { type IncidentResult, judgeIncident, spanOf } from "../../check/backtest/incident.js";
import { type Outcome, outcomeOf } from "../../check/backtest/outcome.js";
import type { Version } from "../../check/backtest/replay.js";
import { type ReplayOptions, replayHistory } from "./replay.js";
import type { Server } from "./server.js";

export interface Backtest extends Outcome {
  incidents: IncidentResult[];
}

/** One for each version. The first one's config says what a page is, and lists the incidents, for all. */
export async function backtest(
  server: Server,
  versions: readonly Version[],
  period: Period,
  { onProgress, now }: Pick<ReplayOptions, "onProgress"> & { now: number },
): Promise<Backtest[]> {
  const { config } = versions[0]!;
  const incidents = config.backtest?.incidents ?? [];
  const holds = (outer: Period, inner: Period): boolean => outer.from <= inner.from && inner.to <= outer.to;
  // An incident outside the period is replayed apart. What lies in the future comes out as a hole.
  const outside = incidents.map((one) => spanOf(one, config)).filter((span) => !holds(period, span));
  const outcomes = new Map<Period, Outcome[]>();
  for (const one of [period, ...joined(outside, HOUR)]) {
    const replays = await replayHistory(server, versions, one, { onProgress });
    if (one.to > now)
      for (const { blindSpots } of replays)
        blindSpots.push({ from: now, to: one.to, reason: { kind: "hole", where: "end" } });
    outcomes.set(
      one,
      replays.map((replay, i) => outcomeOf(versions[i]!, replay, config)),
    );
  }
  return outcomes.get(period)!.map((outcome, i) => ({
    ...outcome,
    incidents: incidents.map((incident) => {
      const [, own] = [...outcomes].find(([one]) => holds(one, spanOf(incident, config)))!;
      return judgeIncident(incident, own[i]!, config);
    }),
  }));
}
