// Queries leave staleness markers out. Without them, a dead target's gauge would alert five minutes longer.

import { countUpTo } from "../../base/count-up-to.js";
import { MINUTE } from "../../base/duration.js";
import { groupBy, memo } from "../../base/memo.js";
import type { Period } from "../../base/period.js";
import { freshSeries } from "../../prometheus/api/history.js";
import type { Api } from "../../prometheus/api/request.js";
import { labelKey, labelValue, withoutName } from "../../prometheus/promql/labels.js";
import type { Matcher } from "../../prometheus/promql/matchers.js";
import { LOOKBACK } from "../../prometheus/promql/reads.js";
import type { Labels, Series } from "../../prometheus/promql/series.js";
import type { TrailingSeries } from "../../prometheus/promql/trailing-series.js";

/** The most instant queries for one selector in one leg. Any further gaps get no marker. */
const MOST_QUESTIONS = 50;
const NO_TIMES = new Float64Array();

/** A series has no sample between `last` and `next`. */
interface Gap {
  last: number;
  next: number;
  staleAt: number;
  /** When to ask the server whether it is stale, if `up` doesn't tell. */
  askAt?: number;
}

/** The usual time between a series' samples. */
export function spacingOf(times: Float64Array): number | undefined {
  const steps = Array.from(times.subarray(1, 12), (time, i) => time - times[i]!).sort((a, b) => a - b);
  return steps[(steps.length - 1) >> 1];
}

function gapsIn(times: Float64Array, scrapes: Float64Array, leg: Period): Gap[] {
  const spacing = spacingOf(times) ?? spacingOf(scrapes) ?? MINUTE;
  const gaps: Gap[] = [];
  for (let i = Math.max(0, countUpTo(times, leg.from) - 1), scrape = 0; i < times.length; i++) {
    const [last, next = leg.to + 1] = [times[i]!, times[i + 1]];
    while (scrape < scrapes.length && scrapes[scrape]! <= last) scrape++;
    if (scrapes[scrape - 1] === last && scrapes[scrape]! < next) gaps.push({ last, next, staleAt: scrapes[scrape]! });
    else if (next - last > 1.5 * spacing && spacing < LOOKBACK && last + LOOKBACK > leg.from) {
      const askAt = Math.min(next, last + 3 * spacing, last + LOOKBACK) - 1;
      gaps.push({ last, next, staleAt: last + spacing, askAt });
    }
  }
  return gaps;
}

const targetOf = (labels: Labels): string => JSON.stringify([labels.job, labels.instance]);

/**
 * A series went stale at the first scrape of its target that lacked it. Where the scrapes stop too, the target was
 * removed or Prometheus was down, and only a removal writes markers. An instant query tells which. Throws an ApiError.
 */
export async function restoreMarkers(
  api: Api,
  matchers: readonly Matcher[],
  held: TrailingSeries,
  ups: readonly Series[],
  leg: Period,
): Promise<void> {
  const byTarget = groupBy(ups, ({ labels }) => targetOf(labels));
  const scrapesOf = (labels: Labels): Float64Array =>
    byTarget
      .get(targetOf(labels))
      ?.find((up) =>
        Object.entries(withoutName(up.labels)).every(([name, value]) => labelValue(labels, name) === value),
      )?.times ?? NO_TIMES;
  const gapsOf = memo((times: Float64Array) => memo((scrapes: Float64Array) => gapsIn(times, scrapes, leg)));
  const answers = new Map<number, Set<string>>();
  for (const { labels, times, staleAt = [] } of held.all()) {
    const found: number[] = [];
    for (const { last, next, askAt, ...gap } of gapsOf(times)(scrapesOf(labels))) {
      if (countUpTo(staleAt, next - 1) > countUpTo(staleAt, last)) continue;
      if (askAt !== undefined && !answers.has(askAt) && answers.size < MOST_QUESTIONS)
        answers.set(askAt, new Set((await freshSeries(api, matchers, askAt)).data.map(labelKey)));
      if (askAt === undefined || answers.get(askAt)?.has(labelKey(labels)) === false) found.push(gap.staleAt);
    }
    if (found.length > 0) held.mark(labels, found);
  }
}

/**
 * The series as the rules saw them. Prometheus writes the markers of a removed target a scrape and a tenth after the
 * time that it stamps them with, in case the target comes back.
 */
export function withRemovalsDelayed(series: Series[], ups: readonly Series[]): Series[] {
  const removed = groupBy(
    ups.filter(({ staleAt }) => staleAt?.length),
    ({ labels }) => targetOf(labels),
  );
  if (removed.size === 0) return series;
  return series.map((one) => {
    const up = one.staleAt?.length ? removed.get(targetOf(one.labels))?.[0] : undefined;
    if (!up) return one;
    const delay = Math.round(1.1 * (spacingOf(up.times) ?? 0));
    return { ...one, staleAt: one.staleAt!.map((at) => (up.staleAt!.includes(at) ? at + delay : at)) };
  });
}
