// Evaluates versions of the files side by side, on one reading of history.

import { DAY, HOUR, MINUTE } from "../../base/duration.js";
import { LIMITS } from "../../base/limits.js";
import { lengthOf, type Period } from "../../base/period.js";
import type { BlindSpot, Replay, Version } from "../../check/backtest/replay.js";
import { RESOLVED_RETENTION } from "../../prometheus/routing/group.js";
import { allRoutes } from "../../prometheus/routing/tree.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import { RuleStream } from "../../prometheus/rules/stream.js";
import { blindSpotsOf, type Evaluated } from "./blind-spots.js";
import { Feed } from "./feed.js";
import { graceOf } from "./missing.js";
import { usesOf, writtenBy } from "./reads.js";
import { groupPhases, type Server } from "./server.js";
import { throughHoles } from "./through-holes.js";

export interface ReplayOptions {
  /** Which alerting rules to evaluate. By default, all. */
  only?(rule: Rule): boolean;
  onProgress?(done: number, total: number, noun: string): void;
}

/** What fired just before the period must have had its notification by then, or it would count as a page. */
function leadOf({ routing }: Version): number {
  const timers = routing
    ? allRoutes(routing.root).map(({ groupWait, groupInterval }) => groupWait + groupInterval)
    : [];
  return Math.min(DAY, Math.max(0, ...timers)) + RESOLVED_RETENTION;
}

/** One for each version. */
export async function replayHistory(
  server: Server,
  versions: readonly Version[],
  period: Period,
  { only: isWanted = () => true, onProgress }: ReplayOptions = {},
): Promise<Replay[]> {
  const { api } = server.source;
  const nothing = { period, alerts: [], acceptedHoles: [], unmatched: new Map(), borrowed: [] };
  const why = server.whyUnreachable;
  if (why)
    return versions.map(() => ({ ...nothing, blindSpots: [{ ...period, reason: { kind: "unreachable", why } }] }));

  const isOurs = writtenBy(versions.map(({ ruleSet }) => ruleSet));
  const start = period.from - Math.max(...versions.map(leadOf));
  const evaluations = versions.map((version) => {
    const { ruleSet, config } = version;
    const only = ruleSet.rules.filter((rule) => rule.kind === "alert" && isWanted(rule));
    const { intervals, queryOffset, externalLabels } = config;
    const schedule = {
      interval: intervals.evaluation,
      queryOffset,
      phase: 0,
      groupPhases: groupPhases(server, version),
    };
    const stream = new RuleStream(ruleSet, { start, end: period.to, ...schedule, externalLabels, only });
    return { version, only, stream, uses: usesOf(stream, isOurs), failures: [] as Evaluated["failures"] };
  });
  const uses = evaluations.flatMap((evaluation) => evaluation.uses);
  const grids = evaluations.flatMap(({ stream }) => stream.tasks.map(({ grid }) => grid));
  const from = [...uses.map((use) => use.from), ...grids.map((grid) => grid.start - 1)].reduce(
    (a, b) => Math.min(a, b),
    start,
  );
  const feed = new Feed(server.source, { from, to: period.to }, graceOf(period), isOurs);
  await feed.open(uses);

  const interval = grids.reduce((least, { step }) => Math.min(least, step), 5 * MINUTE);
  const hours = (ms: number): number => Math.ceil(ms / HOUR);
  let reached = from;
  while (reached < period.to && evaluations.every(({ stream }) => stream.firedCount <= LIMITS.historyAlerts)) {
    onProgress?.(hours(reached - from), hours(lengthOf(feed.whole)), "hours of history");
    // A leg ends where the period begins, so that no failure from before it hides one in it.
    const to = Math.min(reached + feed.legLength(interval), reached < period.from ? period.from : period.to);
    const store = await feed.advance({ from: reached, to });
    for (const { stream, failures } of evaluations) {
      const failed = stream.advance(store, to);
      if (to > period.from) failures.push(...failed.map((failure) => ({ ...failure, until: to })));
    }
    reached = to;
  }
  onProgress?.(1, 1, "");

  const holes = await feed.life.holesIn({ from, to: reached }, period.from, api);
  const cut: BlindSpot[] =
    reached < period.to ? [{ from: reached, to: period.to, reason: { kind: "too_many_alerts" } }] : [];
  const replays: Replay[] = [];
  for (const evaluation of evaluations) {
    const fired = evaluation.stream.alerts();
    const seen = await blindSpotsOf(
      { ...evaluation, fired, recorded: evaluation.stream.recorded() },
      { api, feed, period: { ...period, to: Math.max(period.from, reached) }, holes },
    );
    const blindSpots = [...seen.blindSpots, ...cut];
    const stored = evaluation.uses
      .filter(({ origin }) => origin === "history")
      .map(({ selector }) => selector.name ?? "");
    const alerts = fired.flatMap((alert) =>
      throughHoles(alert, evaluation.version, { holes, blindSpots, period, readFrom: from }),
    );
    replays.push({
      ...seen,
      period,
      alerts,
      blindSpots,
      borrowed: [...new Set(stored.filter((name) => name.includes(":")))],
    });
  }
  return replays;
}
