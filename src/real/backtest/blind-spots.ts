// All that keeps one version's replay from being the whole truth.

import { groupBy, memo } from "../../base/memo.js";
import { clip, joined, lengthOf, overlap, type Period, uncovered } from "../../base/period.js";
import type { Place } from "../../base/problem.js";
import type { BlindReason, BlindSpot, Replay, Version } from "../../check/backtest/replay.js";
import type { Api } from "../../prometheus/api/request.js";
import { descendants } from "../../prometheus/promql/ast.js";
import { LOOKBACK } from "../../prometheus/promql/reads.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { findProducers, ruleReads, rulesReadBy } from "../../prometheus/rules/dependencies.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import type { AlertInterval, RuleFailure } from "../../prometheus/timeline.js";
import type { Feed } from "./feed.js";
import { isTooLong, textOf, whatIsMissing } from "./missing.js";
import { isInstant, type Use } from "./reads.js";

/** One version's evaluation, once the last leg is over. */
export interface Evaluated {
  version: Version;
  /** The alerting rules that were asked for. */
  only: readonly Rule[];
  uses: Use[];
  fired: AlertInterval[];
  recorded: Labels[];
  /** Only the first failure in a leg is known, so each is taken to last until the end of its leg. */
  failures: (RuleFailure & { until: number })[];
}

export interface Sight {
  api: Api;
  feed: Feed;
  period: Period;
  /** Also those before the period. */
  holes: Period[];
}

type Seen = Pick<Replay, "blindSpots" | "acceptedHoles" | "unmatched">;

const acceptedBy = ({ backtest }: Version["config"]): number => Math.max(LOOKBACK, backtest?.accept_holes ?? 0);

/** How much history a rule needs before its first result is whole. */
function pastOf(ruleSet: RuleSet, rule: Rule, path: Rule[] = []): number {
  if (path.includes(rule)) return 0;
  const reaches = ruleReads(ruleSet, rule).map(({ selector, reach, producers, inTemplate }) => {
    const further = Math.max(
      0,
      ...producers.filter(({ kind }) => kind === "record").map((one) => pastOf(ruleSet, one, [...path, rule])),
    );
    return inTemplate ? 0 : reach - (isInstant(rule, selector) ? LOOKBACK : 0) + further;
  });
  return rule.holdFor + Math.max(0, ...reaches);
}

/** How long after a rule's result the alerts read it, by the offsets on the way. */
function lagsIn({ version: { ruleSet }, uses }: Evaluated): (rule: Rule) => number[] {
  const lags = new Map<Rule, number[]>();
  return function lagsOf(rule) {
    if (!lags.has(rule)) {
      // This also ends a cycle.
      lags.set(rule, [0]);
      const readers =
        rule.kind === "alert" ? [] : uses.filter((use) => findProducers(ruleSet, use.selector).includes(rule));
      const found = readers.flatMap((use) => lagsOf(use.rule).map((lag) => lag + use.offset));
      if (found.length > 0) lags.set(rule, [...new Set(found)]);
    }
    return lags.get(rule)!;
  };
}

export async function blindSpotsOf(evaluated: Evaluated, sight: Sight): Promise<Seen> {
  const { version, only, uses, failures, recorded } = evaluated;
  const { ruleSet, config } = version;
  const { api, feed, period, holes } = sight;
  const { spots, acceptedHoles, begins } = holeSpots(evaluated, sight);
  const unmatched = new Map<string, string[]>();
  if (
    spots.some(({ reason }) => reason.kind === "hole" && reason.where === "all") &&
    !feed.readings.some(({ troubles }) => troubles.length > 0)
  )
    return { blindSpots: spots, acceptedHoles, unmatched };

  const inputsOf = memo((alert: Rule) => new Set([alert, ...rulesReadBy(ruleSet, alert)]));
  const alertsNeeding = (rule: Rule): string[] =>
    only.filter((alert) => inputsOf(alert).has(rule)).map(({ name }) => name);
  const add = (reason: BlindReason, when: Period, rule: Rule, place: Place): void => {
    const { from, to } = clip(when, period);
    if (from <= to) spots.push({ reason, from, to, alerts: alertsNeeding(rule), place });
  };
  const evidence = { api, feed, version, uses, recorded, holes };
  const lagsOf = lagsIn(evaluated);
  for (const use of uses) {
    const { rule, selector, origin, reach } = use;
    const place = (): Place => rule.node.at("expr").placeIn(selector.from, selector.to);
    if (origin === "unrecorded")
      add({ kind: "unrecorded", selector: textOf(use), metric: selector.name }, period, rule, place());
    const isPinned = descendants(rule.expr).some(
      (part) => "at" in part && typeof part.at === "number" && descendants(part).includes(selector),
    );
    if (isPinned) add({ kind: "fixed_time", selector: textOf(use) }, period, rule, place());
    // Prometheus has no later samples when it evaluates a rule, and a replay has.
    const isAhead = use.offset + (rule.group.queryOffset ?? config.queryOffset ?? 0) < 0;
    if (isAhead) add({ kind: "reads_ahead", selector: textOf(use) }, period, rule, place());
    if (isPinned || isAhead || origin === "unrecorded") continue;
    const reading = feed.readings.find((one) => one.uses.includes(use));
    for (const { from, to, ...trouble } of reading?.troubles ?? []) {
      // What was missed before the period counts for as long as a window holds it.
      const until = to <= period.from ? Math.max(to + reach, period.from) : to + use.offset;
      add({ ...trouble, selector: textOf(reading!.uses[0]!) }, { from, to: until }, rule, place());
    }
    if (reading?.troubles.length) continue;
    for (const lag of lagsOf(rule).map((one) => one + use.offset)) {
      const read = { from: Math.max(begins, period.from - lag), to: period.to - lag };
      if (lengthOf(read) <= 0) continue;
      const addLater = (reason: BlindReason, { from, to }: Period): void =>
        add(reason, { from: from + lag, to: to + lag }, rule, place());
      if (lag > 0 && origin === "history")
        for (const gap of holes.map((hole) => clip(hole, read)).filter((hole) => isTooLong(hole, evidence)))
          addLater({ kind: "series_gap", selector: textOf(use), metric: undefined, job: undefined, gap }, gap);
      const missing = await whatIsMissing(use, read, evidence);
      if (missing !== "unmatched") for (const one of missing) addLater(one.reason, one);
      else
        for (const name of alertsNeeding(rule))
          unmatched.set(name, [...new Set([...(unmatched.get(name) ?? []), textOf(use)])]);
    }
  }
  for (const { job, period: gap } of feed.lostJobs()) {
    // A series may have existed only in the part that was lost, so only a matcher rules the job out.
    const readers = uses.filter(
      ({ origin, matchers }) => origin === "history" && matchers.every(({ name, test }) => name !== "job" || test(job)),
    );
    const alerts = [...new Set(readers.flatMap(({ rule }) => alertsNeeding(rule)))];
    for (const part of uncovered(clip(gap, period), holes))
      if (alerts.length > 0 && lengthOf(part) > acceptedBy(config))
        spots.push({ ...part, reason: { kind: "lost", job }, alerts });
  }
  for (const [index, [first, ...later]] of groupBy(failures, ({ rule }) => rule)) {
    const rule = ruleSet.rules[index]!;
    const reason = { kind: "failed", rule: rule.name, why: first!.message } as const;
    for (const { at, until } of [first!, ...later])
      add(reason, { from: at, to: until }, rule, rule.node.placeOf(["expr"]));
  }
  for (const { name, reason } of ruleSet.groups.flatMap(({ unevaluated }) => unevaluated)) {
    if (config.stack.vouched.includes(name)) continue;
    const { file, line, column, message: why } = reason;
    spots.push({
      ...period,
      reason: { kind: "unevaluated", rule: name, why },
      alerts: [name],
      place: { file: file!, line, column },
    });
  }
  return { blindSpots: merged(spots), acceptedHoles, unmatched };
}

/** `begins` is when the history does. */
function holeSpots(
  { version: { config, ruleSet }, only, fired }: Evaluated,
  { feed, period, holes }: Sight,
): { spots: BlindSpot[]; acceptedHoles: Period[]; begins: number } {
  const accepted = acceptedBy(config);
  const begins = holes[0]?.from === feed.whole.from ? holes[0].to : Number.NEGATIVE_INFINITY;
  const spots: BlindSpot[] = [];
  const acceptedHoles: Period[] = [];
  const unread = feed.readings.flatMap(({ troubles }) => troubles.filter(({ kind }) => kind !== "partial"));
  // A time that could not be read has no samples either, but is reported as unread and not as a hole.
  for (const hole of holes.flatMap((one) =>
    uncovered(clip(one, period), feed.readings.every(({ troubles }) => troubles.length > 0) ? unread : []),
  )) {
    const [isFirst, isLast] = [hole.to === Math.min(begins, period.to), hole.to === period.to];
    const where = hole.from === period.from && isLast ? "all" : isFirst ? "start" : isLast ? "end" : "middle";
    if (lengthOf(hole) <= Math.min(accepted, where === "start" || where === "all" ? lengthOf(period) / 10 : accepted))
      acceptedHoles.push(hole);
    else spots.push({ ...hole, reason: { kind: "hole", where } });
  }
  const early = only
    .map((rule) => ({
      rule,
      from: Math.max(begins, period.from),
      to: Math.min(period.to, begins + pastOf(ruleSet, rule)),
    }))
    .filter((one) => {
      const hasFired = fired.some(
        ({ rule, firedAt }) => rule === one.rule.index && firedAt! >= one.from && firedAt! < one.to,
      );
      return lengthOf(one) > (hasFired ? LOOKBACK : feed.grace);
    });
  spots.push(
    ...early.map(
      ({ rule, from, to }): BlindSpot => ({ from, to, reason: { kind: "warm_up", begins }, alerts: [rule.name] }),
    ),
  );
  return { spots, acceptedHoles, begins };
}

/** Joins the blind spots that touch and have the same reason. */
function merged(spots: BlindSpot[]): BlindSpot[] {
  const alike = groupBy(spots, ({ reason }) => JSON.stringify(reason));
  return [...alike.values()].flatMap((same) =>
    joined(same, LOOKBACK).map((period) => {
      const parts = same.filter((spot) => overlap(spot, period));
      const alerts = parts[0]!.alerts && [...new Set(parts.flatMap((spot) => spot.alerts!))];
      return { ...parts[0]!, ...period, ...(alerts && { alerts }) };
    }),
  );
}
