// How high each signal stays in each run. That shows which threshold and `for` would tell faults from controls.

import { MINUTE } from "../../base/duration.js";
import { memo } from "../../base/memo.js";
import type { Column } from "../../prometheus/promql/column.js";
import { evaluate } from "../../prometheus/promql/evaluate.js";
import { matchesAll } from "../../prometheus/promql/matchers.js";
import { parse } from "../../prometheus/promql/parse.js";
import { Store } from "../../prometheus/promql/store.js";
import type { Config } from "../../setup/config/config.js";
import type { AlertExpectation, Owner, Plan, Urgency } from "../../setup/scenario/plan.js";
import type { RecordedRun } from "../run/recorded-run.js";
import { symptomOf } from "../run/symptom.js";
import type { Signal } from "./signals.js";
import type { Trials } from "./trials.js";

/** Minutes of `for`, the most ordinary first. */
const HOLDS = { page: [5, 3, 2, 7, 10], ticket: [15, 10, 30] };
/** A threshold lies this many times above every control, and below every fault that it claims. */
const MARGIN = 1.2;
/** Left before the deadline, for Alertmanager's wait and to spare. */
const SLACK = MINUTE;

export interface Audience {
  urgency: Urgency;
  owner: Owner;
}

/** Someone who should have been told in a run, and wasn't. */
export interface Miss {
  recorded: RecordedRun;
  told: AlertExpectation;
}

export interface Setting {
  signal: Signal;
  threshold: number | undefined;
  holdFor: number;
}

export class Levels {
  readonly #step: number;

  /** `runs` are all that a new rule must come through. */
  constructor(
    private readonly config: Config,
    private readonly trials: Trials,
    private readonly signals: Signal[],
    private readonly runs: RecordedRun[],
  ) {
    this.#step = Math.max(MINUTE, config.intervals.evaluation);
  }

  /** Each setting that leaves alone whoever should be, with the misses that it would catch. The most ordinary come first. */
  settings<M extends Miss>(audience: Audience, misses: M[], isRouted: boolean): (Setting & { catches: M[] })[] {
    const quiet = this.runs.filter(({ plan }) =>
      wantsQuiet(plan, audience, isRouted && this.areApart(audience.urgency)),
    );
    return this.signals.flatMap((signal) =>
      HOLDS[audience.urgency].flatMap((minutes) => {
        const holdFor = minutes * MINUTE;
        const reached = misses.map(({ recorded, told }) =>
          this.#level(recorded, signal, holdFor, recorded.plan.onset + told.within - SLACK),
        );
        if (!reached.some((level) => level > 0)) return [];
        const peaks = misses.map(({ recorded }) => this.#level(recorded, signal, holdFor));
        // A step less, since at another timing a blip may last one more.
        const noise = Math.max(0, ...quiet.map((recorded) => this.#level(recorded, signal, holdFor - this.#step)));
        return (signal.thresholds ?? [undefined]).flatMap((threshold) => {
          const bar = threshold ?? 0.5;
          const catches = misses.filter((_, i) => reached[i]! > bar && peaks[i]! > bar * MARGIN);
          return noise * MARGIN <= bar && catches.length > 0 ? { signal, threshold, holdFor, catches } : [];
        });
      }),
    );
  }

  /** Whether the two owners are told in different places. */
  areApart(urgency: Urgency): boolean {
    const { service, workflow } = this.config[urgency].receiver;
    return service !== workflow;
  }

  /** The most that it holds for this long, by `deadline`. */
  #level(recorded: RecordedRun, signal: Signal, holdFor: number, deadline = Infinity): number {
    const { first, columns } = this.#measured(recorded);
    const steps = Math.ceil(holdFor / this.#step);
    let most = 0;
    for (const values of columns.get(signal)!) {
      const last = Math.min(values.length - 1, (deadline - first) / this.#step);
      for (let end = steps; end <= last; end++) {
        let least = Infinity;
        for (let i = end - steps; i <= end && least > most; i++) least = Math.min(least, values[i]!);
        most = Math.max(most, least);
      }
    }
    return most;
  }

  readonly #parsed = memo(({ value, condition }: Signal) =>
    parse(condition ? `${value} and ${condition}` : value, this.config.major),
  );

  readonly #measured = memo((recorded: RecordedRun) => {
    const { series, start, phase } = this.trials.seriesOf(recorded);
    const step = this.#step;
    const first = ((phase % step) + step) % step;
    const grid = { start: start + first, step, count: Math.floor((recorded.plan.duration - first) / step) + 1 };
    const store = new Store(series);
    const moving = series.filter(({ labels, values }) => labels.le === undefined && values.some((value) => value > 0));
    const columnsOf = (signal: Signal): Float64Array[] => {
      if (signal.needs && !moving.some(({ labels }) => matchesAll(signal.needs!, labels))) return [];
      if (signal.isTiming && !symptomOf(recorded).isInTiming) return [];
      const { columns } = evaluate(this.#parsed(signal), store, grid, { major: this.config.major, subqueryStep: step });
      return columns.map(({ values, present }: Column) =>
        values.map((value, i) => (present[i] ? (signal.thresholds ? value || 0 : 1) : 0)),
      );
    };
    return { first, columns: new Map(this.signals.map((signal) => [signal, columnsOf(signal)])) };
  });
}

function wantsQuiet({ expect }: Plan, { urgency, owner }: Audience, isApart: boolean): boolean {
  const wanted = expect.filter((one) => one.kind === "told");
  const isOwed = wanted.some((one) => one.urgency === "page" && (one.owner === owner || !isApart));
  return (
    expect.some((one) => one.kind === "quiet" && (!one.owner || (isApart && one.owner === owner))) ||
    (urgency === "page" && !isOwed && wanted.some((one) => one.urgency === "ticket"))
  );
}
