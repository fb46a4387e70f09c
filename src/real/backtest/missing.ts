// A selector that matched nothing may have met a quiet week, or a metric that this history doesn't have.

import { MINUTE } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import { clip, joined, lengthOf, type Period, totalLength, uncovered } from "../../base/period.js";
import type { BlindReason, Version } from "../../check/backtest/replay.js";
import { isAbsentCall } from "../../check/rules/selectors.js";
import { listSeries, timesWithSeries } from "../../prometheus/api/history.js";
import { type Api, ApiError } from "../../prometheus/api/request.js";
import { descendants, type Expr } from "../../prometheus/promql/ast.js";
import { labelValue } from "../../prometheus/promql/labels.js";
import { type Matcher, matcher, matchesAll } from "../../prometheus/promql/matchers.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { findProducers } from "../../prometheus/rules/dependencies.js";
import type { Feed, SeenSeries } from "./feed.js";
import { UP } from "./holes.js";
import { isAlertState, type Use } from "./reads.js";

/** These say whose series it is. Other labels, such as a status, may rightly never have had a value. */
const TARGET_LABELS = ["__name__", "job", "instance", "namespace", "cluster"];
const LISTED = 1000;
const LOOKS = 20;

/** For how long a rule may lack its past, or its series. */
export const graceOf = (period: Period): number => Math.max(5 * MINUTE, lengthOf(period) / 100);

export const textOf = ({ rule, selector }: Use): string => rule.text.slice(selector.from, selector.to);

/** What there is to go by. */
export interface Evidence {
  api: Api;
  feed: Feed;
  version: Version;
  uses: readonly Use[];
  /** The series that the files' recording rules wrote. */
  recorded: readonly Labels[];
  holes: readonly Period[];
}

type Missing = Period & { reason: BlindReason };
type Gap = Period & { job: string | undefined };

const holds = (part: Expr, { selector }: Use): boolean => descendants(part).includes(selector);

/** Its alert fires for want of the series, so that can't go unnoticed. After `unless`, it is silenced instead. */
function isUnderAbsent(use: Use): boolean {
  const parts = descendants(use.rule.expr);
  return (
    parts.some((part) => isAbsentCall(part) && holds(part, use)) &&
    !parts.some((part) => part.kind === "binary" && part.op === "unless" && holds(part.right, use))
  );
}

/** In `rate(new[5m]) or rate(old[5m])`, which bridges a renaming, each selector stands in for the other. */
function standInsOf(use: Use, uses: readonly Use[]): Use[] {
  const { text, expr } = use.rule;
  const around = (side: Expr, { selector }: Use): string =>
    (text.slice(side.from, selector.from) + text.slice(selector.to, side.to)).replace(/\s/g, "");
  return descendants(expr).flatMap((part) => {
    if (part.kind !== "binary" || part.op !== "or" || !holds(part, use)) return [];
    const [own, other] = holds(part.left, use) ? [part.left, part.right] : [part.right, part.left];
    const isAlike = (one: Use): boolean => holds(other, one) && around(other, one) === around(own, use);
    // Two sides that ask for the same labels differ only in the name.
    const labelsOf = ({ matchers }: Use): string => JSON.stringify(matchers.filter(({ name }) => name !== "__name__"));
    return uses.filter((one) => one.rule === use.rule && isAlike(one) && labelsOf(one) === labelsOf(use));
  });
}

function seriesOf(use: Use, { readings }: Feed): SeenSeries[] {
  const seen = readings.find(({ uses }) => uses.includes(use))?.seen.values() ?? [];
  return [...seen].filter(({ labels }) => matchesAll(use.matchers, labels));
}

function aboutTarget(matchers: readonly Matcher[], { config }: Version): Matcher[] {
  const whose = [...TARGET_LABELS, ...Object.keys(config.stack.target), ...config.serverLabels];
  return matchers.filter(({ name }) => whose.includes(name));
}

const lackedLabel = (matchers: readonly Matcher[], series: readonly Labels[]): string | undefined =>
  matchers.find(({ name, test }) => !test("") && !series.some((labels) => labels[name]))?.name;

/**
 * `period` is the time that the selector reads, as far as there is history. `unmatched` is no blind spot: the metric is
 * there, and the case never arose.
 */
export async function whatIsMissing(use: Use, period: Period, evidence: Evidence): Promise<Missing[] | "unmatched"> {
  const { selector, rule } = use;
  const { feed, version } = evidence;
  const metric = selector.name;
  if (isUnderAbsent(use) || !holds(rule.expr, use)) return [];
  const isWritten = findProducers(version.ruleSet, selector).length > 0;
  if (isWritten && (metric === undefined || isAlertState(metric))) return [];
  const isUnmatched = isWritten
    ? !evidence.recorded.some((labels) => matchesAll(use.matchers, labels))
    : seriesOf(use, feed).length === 0;
  if (metric !== undefined && (isAlertState(metric) || version.config.metrics.isAbsent?.(metric)))
    return isUnmatched ? "unmatched" : [];
  try {
    if (isWritten) return isUnmatched ? await whyUnrecorded(use, period, evidence) : [];
    return await whenUnscraped(use, period, evidence);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return [{ ...period, reason: { kind: "unread", selector: textOf(use), why: error.message } }];
  }
}

/** What the recording rules read is checked by itself. This is about what is asked of their results. */
async function whyUnrecorded(use: Use, period: Period, evidence: Evidence): Promise<Missing[] | "unmatched"> {
  const { api, feed, version, recorded } = evidence;
  const about = { selector: textOf(use), metric: use.selector.name };
  const written = recorded.filter(({ __name__ }) => __name__ === about.metric);
  const label = written.length > 0 ? lackedLabel(use.matchers, written) : undefined;
  if (label !== undefined) return [{ ...period, reason: { kind: "no_label", ...about, label } }];
  const target = aboutTarget(use.matchers, version).filter(({ name }) => name !== "__name__");
  const read = feed.readings.flatMap(({ seen }) => [...seen.values()].map(({ labels }) => labels));
  const exists =
    target.length === 0 ||
    [...written, ...read].some((labels) => matchesAll(target, labels)) ||
    (await listSeries(api, [UP, ...target], period, 1)).data.length > 0;
  if (!exists) return [{ ...period, reason: { kind: "no_series", ...about } }];
  return written.length > 0 ? "unmatched" : [];
}

async function whenUnscraped(use: Use, period: Period, evidence: Evidence): Promise<Missing[] | "unmatched"> {
  const { api, feed, uses } = evidence;
  const about = { selector: textOf(use), metric: use.selector.name };
  const own = seriesOf(use, feed);
  const series = [...own, ...standInsOf(use, uses).flatMap((one) => seriesOf(one, feed))];
  const stretches = joined(series.flatMap(({ stretches }) => stretches));
  const firstAt = stretches[0]?.from ?? Number.POSITIVE_INFINITY;
  const isLate = firstAt > period.from + feed.grace;
  const gaps = gapsIn(series, use, period, evidence);
  if (!isLate && gaps.length === 0) return own.length === 0 ? "unmatched" : [];

  const family = await familyOf(use, own[0]?.stretches[0], evidence);
  const isNarrowed = family !== use.matchers;
  const missing: Missing[] = [];
  if (isLate) {
    const before = { from: period.from, to: Math.min(firstAt, period.to) };
    const step = Math.ceil(lengthOf(before) / LOOKS);
    const [familyAt = firstAt] = isNarrowed ? await timesWithSeries(api, family, before, step) : [];
    if (familyAt > period.to) return [{ ...period, reason: { kind: "no_series", ...about } }];
    if (familyAt > period.from + Math.max(feed.grace, 2 * step))
      missing.push({ from: period.from, to: familyAt, reason: { kind: "late_series", ...about, begins: familyAt } });
  }
  // With no series of its own, it has gaps where its family has.
  const suspects =
    series.length === 0 ? [{ job: undefined, from: missing[0]?.to ?? period.from, to: period.to }] : gaps;
  for (const [job, ofJob] of groupBy(suspects, (gap) => gap.job)) {
    const step = Math.ceil(feed.grace / 2);
    const span = { from: ofJob[0]!.from, to: ofJob.at(-1)!.to };
    const asked = job === undefined ? family : [...family, matcher("job", "=", job)];
    const times = isNarrowed ? await timesWithSeries(api, asked, span, step) : [];
    const known = [...times.map((at) => ({ from: at - step, to: at + step })), ...evidence.holes];
    const left = ofJob.flatMap((gap) => uncovered(gap, known)).filter((gap) => isTooLong(gap, evidence, job));
    missing.push(...left.map((gap): Missing => ({ ...gap, reason: { kind: "series_gap", ...about, job, gap } })));
  }
  if (missing.length > 0 || own.length > 0) return missing;
  const { data } = await listSeries(api, family, period, LISTED);
  const label = lackedLabel(use.matchers, data);
  return label === undefined || data.length >= LISTED
    ? "unmatched"
    : [{ ...period, reason: { kind: "no_label", ...about, label } }];
}

/** With a job, only the time in which it answered its scrapes counts: a target that is down has no series. */
export function isTooLong(gap: Period, { feed, version }: Evidence, job?: string): boolean {
  const { scraped = [], answered = [] } = job === undefined ? {} : feed.life.scrapesOf(job);
  const excused = scraped.length > 0 ? totalLength(uncovered(gap, answered)) : 0;
  return lengthOf(gap) - excused > Math.max(feed.grace, version.config.backtest?.accept_holes ?? 0);
}

/** When a job that had these series went on without them, or all such jobs were gone for good. */
function gapsIn(series: SeenSeries[], { window }: Use, period: Period, evidence: Evidence): Gap[] {
  const byJob = [...groupBy(series, ({ labels }) => labelValue(labels, "job"))].map(([job, own]) => ({
    job,
    held: joined(own.flatMap(({ stretches }) => stretches.map(({ from, to }) => ({ from, to: to + window })))),
  }));
  const gaps = byJob.flatMap(({ job, held }) =>
    uncovered(clip({ from: held[0]!.from, to: period.to }, period), held)
      .filter((gap) => isTooLong(gap, evidence, job))
      .map((gap) => ({ ...gap, job })),
  );
  const signs = byJob.flatMap(({ job, held }) => [...held, ...evidence.feed.life.scrapesOf(job).scraped]);
  const rest = clip({ from: joined(signs).at(-1)?.to ?? period.to, to: period.to }, period);
  const isGone = isTooLong(rest, evidence) && gaps.every(({ to }) => to < period.to);
  return isGone ? [...gaps, { ...rest, job: undefined }] : gaps;
}

/**
 * The series that show that the metric is there: all those of its target, whatever their status. A label that each of
 * them had while the selector matched (`during`) is required too, since without it the label was renamed.
 */
async function familyOf({ matchers }: Use, during: Period | undefined, { api, version }: Evidence) {
  const wider = aboutTarget(matchers, version);
  if (wider.length === matchers.length || wider.every(({ test }) => test(""))) return matchers;
  if (!during) return wider;
  const at = Math.round((during.from + during.to) / 2);
  const family = [...wider];
  for (const { name } of matchers.filter((one) => !wider.includes(one) && !one.test(""))) {
    const without = await timesWithSeries(api, [...wider, matcher(name, "=", "")], { from: at, to: at }, MINUTE);
    if (without.length === 0) family.push(matcher(name, "!=", ""));
  }
  return family;
}
