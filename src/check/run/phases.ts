// When scrapes and evaluations fall against the fault. The probe runs 1 s before the onset, and so just misses it.
import { SECOND } from "../../base/duration.js";
import type { Config } from "../../setup/config/config.js";

/** A moment at which a scrape falls, and one at which rules are evaluated, in milliseconds from the start. */
export interface Phase {
  scrape: number;
  evaluation: number;
  /** Of the processes at the start, where they are young. */
  uptime?: number;
}

type Intervals = Config["intervals"];

/** Each stage just misses what the one before brings. With equal intervals, these are all one phase. */
export function worstPhases(onset: number, intervals: Intervals): Phase[] {
  const scrape = onset - 2 * SECOND;
  const first = { scrape, evaluation: scrape - SECOND };
  return distinct([first, missing(scrape, intervals), missing(scrape + intervals.probe, intervals)], intervals);
}

const MOST_SCRAPES = 20;

/**
 * For a close call, with rules that are evaluated every `step`: scrapes at each quarter of their interval, with
 * evaluations just before and just after them; and evaluations that just miss each scrape in a step, since any of
 * those may be the one that crosses a threshold.
 */
export function otherPhases(onset: number, intervals: Intervals, step: number): Phase[] {
  const worst = worstPhases(onset, intervals);
  const quarters = [0, 1, 2, 3]
    .map((quarter) => onset + Math.round((quarter * intervals.scrape) / 4) + SECOND / 2)
    .flatMap((scrape) => [missing(scrape, intervals), { scrape, evaluation: scrape + SECOND }]);
  const stride = intervals.scrape * Math.ceil(step / intervals.scrape / MOST_SCRAPES);
  const misses = worst.flatMap(({ scrape }) =>
    Array.from({ length: Math.ceil(step / stride) }, (_, i) => ({
      scrape,
      evaluation: scrape + (i + 1) * stride - SECOND,
    })),
  );
  return distinct([...worst, ...quarters, ...misses], { ...intervals, evaluation: step }).filter(
    (phase) => !worst.includes(phase),
  );
}

/** A scrape at this moment, and an evaluation that just misses the next one. */
function missing(scrape: number, intervals: Intervals): Phase {
  return { scrape, evaluation: scrape + intervals.scrape - SECOND };
}

function distinct(phases: Phase[], { scrape, evaluation }: Intervals): Phase[] {
  return phases.filter(
    (phase, i) =>
      !phases
        .slice(0, i)
        .some(
          (other) =>
            (phase.scrape - other.scrape) % scrape === 0 && (phase.evaluation - other.evaluation) % evaluation === 0,
        ),
  );
}
