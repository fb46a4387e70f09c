// When nothing was scraped. Silence then says nothing of the rules, and `absent` would fire where nothing ran it.

import { DAY, SECOND } from "../../base/duration.js";
import { memo } from "../../base/memo.js";
import { joined, lengthOf, type Period, pieces, uncovered } from "../../base/period.js";
import { timesWithSeries } from "../../prometheus/api/history.js";
import { type Api, ApiError } from "../../prometheus/api/request.js";
import { labelKey, labelValue } from "../../prometheus/promql/labels.js";
import { matcher } from "../../prometheus/promql/matchers.js";
import { LOOKBACK } from "../../prometheus/promql/reads.js";
import type { Series } from "../../prometheus/promql/series.js";

export const UP = matcher("__name__", "=", "up");
/** Past this many silences, the server isn't asked about the rest, and they count as holes. */
const MOST_CHECKED = 200;

/** The stretches in which samples follow each other closely enough for an instant selector. */
export const stretchesOf = memo((times: ArrayLike<number>): Period[] => {
  const stretches: Period[] = [];
  for (let i = 0, first = 0; i < times.length; i++) {
    if (i + 1 < times.length && times[i + 1]! - times[i]! <= LOOKBACK) continue;
    stretches.push({ from: times[first]!, to: times[i]! });
    first = i + 1;
  }
  return stretches;
}, new WeakMap());

export class SignsOfLife {
  #alive: Period[] = [];
  readonly #targets = new Map<string, { job: string; stretches: Period[]; answered: Period[]; staleAt: number[] }>();

  note(series: readonly Series[]): void {
    const buffers = new Set(series.flatMap(({ times, staleAt = [] }) => [times, staleAt]));
    this.#alive = joined([...this.#alive, ...[...buffers].flatMap((times) => stretchesOf(times))], LOOKBACK);
  }

  /** Takes the `up` series, with their staleness markers. */
  noteTargets(ups: readonly Series[]): void {
    for (const { labels, times, values, staleAt = [] } of ups) {
      const known = this.#targets.get(labelKey(labels));
      this.#targets.set(labelKey(labels), {
        job: labelValue(labels, "job"),
        stretches: joined([...(known?.stretches ?? []), ...stretchesOf(times)], LOOKBACK),
        answered: joined(
          [...(known?.answered ?? []), ...stretchesOf(times.filter((_, i) => values[i] === 1))],
          LOOKBACK,
        ),
        staleAt: [...new Set([...(known?.staleAt ?? []), ...staleAt])],
      });
    }
  }

  /** When any target of a job was scraped, and when any answered. */
  scrapesOf(job: string): { scraped: Period[]; answered: Period[] } {
    const own = [...this.#targets.values()].filter((target) => target.job === job);
    return { scraped: own.flatMap(({ stretches }) => stretches), answered: own.flatMap(({ answered }) => answered) };
  }

  /** What was read may be silent because its targets were removed, so the server is asked whether it scraped others. */
  async holesIn(whole: Period, since: number, api: Api): Promise<Period[]> {
    const holes: Period[] = [];
    for (const [i, silence] of uncovered(whole, this.#alive).entries()) {
      const isChecked = lengthOf(silence) > LOOKBACK + 2 * SECOND && i < MOST_CHECKED;
      const others = isChecked ? await scrapingIn(silence, api) : [];
      const left = uncovered(silence, others).filter((hole) => others.length === 0 || lengthOf(hole) > LOOKBACK);
      holes.push(...left);
    }
    // However short, a silence at the start or all through the period has no sample before it to stand in.
    const isUnbridged = ({ from, to }: Period): boolean => from === whole.from || (from <= since && to === whole.to);
    return holes.filter((hole) => lengthOf(hole) > LOOKBACK || isUnbridged(hole));
  }

  /** When a job had no target, and its last one had not been marked stale. */
  lostJobs(whole: Period): { job: string; period: Period }[] {
    const targets = [...this.#targets.values()];
    return [...new Set(targets.map(({ job }) => job))].flatMap((job) => {
      const own = targets.filter((target) => target.job === job);
      const markers = own.flatMap(({ staleAt }) => staleAt);
      return uncovered(
        whole,
        own.flatMap(({ stretches }) => stretches),
      )
        .filter((gap) => gap.from > whole.from && lengthOf(gap) > LOOKBACK)
        .filter(({ from }) => !markers.some((at) => at > from && at <= from + LOOKBACK))
        .map((period) => ({ job, period }));
    });
  }
}

async function scrapingIn({ from, to }: Period, api: Api): Promise<Period[]> {
  const times: number[] = [];
  try {
    for (const piece of pieces({ from: from + LOOKBACK + SECOND, to: to - SECOND }, 7 * DAY))
      times.push(...(await timesWithSeries(api, [UP], piece, LOOKBACK)));
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
  }
  return times.map((at) => ({ from: at - LOOKBACK, to: at }));
}
