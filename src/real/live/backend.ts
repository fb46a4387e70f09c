// `run --backend live`: every run and every healthy run on the real clock, side by side, each before a real stack.

import { availableParallelism, totalmem } from "node:os";
import pLimit from "p-limit";
import { groupBy } from "../../base/memo.js";
import { InputError } from "../../base/problem.js";
import { roughly } from "../../base/words.js";
import type { Backend } from "../../check/run/backend.js";
import type { Monitoring } from "../../check/run/monitoring.js";
import type { PreparedRuns, RunListeners } from "../../check/run/prepare.js";
import type { JudgedRun } from "../../check/run/timing-search.js";
import { familiesRead } from "../../model/metrics/measure.js";
import type { PrometheusMajor } from "../../prometheus/promql/series.js";
import { warmUpTime } from "../../record/play.js";
import { type Recorded, recordAll } from "../../record/record-all.js";
import type { Config } from "../../setup/config/config.js";
import type { Run } from "../../setup/scenario/runs.js";
import type { Setup } from "../../setup/scenario/setup.js";
import { containers } from "../stack/containers.js";
import type { Engine } from "../stack/engine.js";
import { programsIn } from "../stack/programs.js";
import { Cleanup, interruptible } from "./cleanup.js";
import { startWorld } from "./live-world.js";
import { type Observation, observe } from "./observe.js";
import { judgeObservation } from "./run-record.js";
import { familiesIn } from "./team-series.js";

/** A generous allowance for a Prometheus and an Alertmanager. Stacks may have half of the memory. */
const STACK_BYTES = 200 * 2 ** 20;
/** A stack spends most of its start waiting. */
const STARTS_PER_CORE = 3;

export class LiveBackend implements Backend {
  readonly isLive = true;
  readonly major: PrometheusMajor | undefined;

  private constructor(private readonly engine: Engine) {
    this.major = engine.major;
  }

  evaluator(major: PrometheusMajor): string {
    return this.engine.describe(major);
  }

  static async open(): Promise<LiveBackend> {
    return new LiveBackend(programsIn() ?? (await containers()));
  }

  /** The config, with the names that the team's exporters show of a healthy fake. */
  async widen(config: Config, { setup }: Run): Promise<Config> {
    const { engine } = this;
    if ((engine.major ?? config.major) !== config.major) {
      throw new InputError({
        message: `Prometheus ${config.major} was asked for, and the live backend has ${engine.describe(config.major)}`,
        next: `Put version ${config.major} ahead of it on PATH, or pass --prometheus ${engine.major}.`,
      });
    }
    if (config.exporters.length === 0) return config;
    const found = await interruptible(({ signal }) =>
      Cleanup.after(async (cleanup) => {
        const { exporters } = await startWorld(healthy(setup), 0, config.exporters, cleanup);
        return Promise.all(
          exporters.map(async (one) => ({ sample: await one.scrape(signal), labels: one.target.labels })),
        );
      }),
    );
    return { ...config, metrics: { ...config.metrics, families: [...config.metrics.families, ...familiesIn(found)] } };
  }

  /** Nothing is judged until all have been played: that work would hold up the timers of those still playing. */
  async *judgeAll(prepared: PreparedRuns, listeners: RunListeners): AsyncGenerator<[Run, JudgedRun]> {
    const { runs, config, monitoring } = prepared;
    refuseUnmeasurable(config, monitoring);
    const recorded: Recorded[] = [];
    for await (const one of recordAll(runs, undefined, prepared.cache)) recorded.push(one);
    if (monitoring.past("up") !== undefined) recorded.forEach(refuseRemoval);
    const observed = await this.#observeAll(recorded, config, monitoring, listeners);
    for (const one of recorded) {
      const healthyRun = observed.get(one.healthy)!;
      yield [one.run, judgeObservation(one, observed.get(one.run) ?? healthyRun, healthyRun, prepared)];
    }
  }

  /** By the run, or by the virtual healthy run. A run with no fault and no change is its healthy run. */
  async #observeAll(
    recorded: Recorded[],
    config: Config,
    monitoring: Monitoring,
    { onNotice, onProgress }: RunListeners,
  ): Promise<Map<object, Observation>> {
    const plays = [...groupBy(recorded, ({ healthy: healthyRun }) => healthyRun)].flatMap(([healthyRun, sharing]) => {
      const runs = sharing.map(({ run }) => run);
      const duration = Math.max(...runs.map(({ setup }) => setup.duration));
      return [
        { key: healthyRun as object, healthy: healthyRun, setup: { ...healthy(runs[0]!.setup), duration } },
        ...runs
          .filter(({ plan }) => plan.disturbances.length > 0)
          .map((run) => ({ key: run, healthy: healthyRun, setup: run.setup })),
      ];
    });
    // The longest first, so that the last to find room is a short one.
    plays.sort((a, b) => b.setup.duration - a.setup.duration);
    const room = Math.max(
      2,
      Math.floor(Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2 / STACK_BYTES),
    );
    const time = roughly(
      timeFor(
        plays.map(({ setup }) => warmUpTime(setup.world) + setup.duration),
        room,
      ),
    );
    onNotice?.(
      `Playing ${plays.length} runs, healthy ones included, ${Math.min(room, plays.length)} at a time, for about ${time}.`,
    );

    const stacks = pLimit(room);
    const starts = pLimit(STARTS_PER_CORE * availableParallelism());
    const observed = new Map<object, Observation>();
    await interruptible(async (stopping) => {
      const context = { engine: this.engine, config, monitoring, starts, signal: stopping.signal };
      await Promise.all(
        plays.map(async ({ key, healthy: healthyRun, setup }) => {
          try {
            observed.set(key, await stacks(() => observe(setup, healthyRun, context)));
            onProgress?.(observed.size, plays.length);
          } catch (error) {
            stopping.abort(error);
          }
        }),
      );
      stopping.signal.throwIfAborted();
    });
    return observed;
  }
}

function healthy(setup: Setup): Setup {
  return { ...setup, faults: [], changes: [] };
}

/** How long these take in this order, `room` at a time. */
function timeFor(durations: number[], room: number): number {
  const ends = durations.slice(0, room);
  for (const duration of durations.slice(room)) ends[ends.indexOf(Math.min(...ends))]! += duration;
  return Math.max(...ends);
}

/** An agent writes a call down only once it is over. */
function refuseUnmeasurable(config: Config, { past }: Monitoring): void {
  const family = familiesRead(config, past).find(
    ({ measure, source }) => measure === "inflight" && (source === "client" || source === "workflow"),
  );
  if (!family) return;
  throw new InputError({
    ...config.placeOf(["metrics", family.name]),
    message: `the live backend can't count what is in flight at the ${family.source} layer, as ${family.name} does`,
    next: "Test the rules that read it on the virtual backend.",
  });
}

/** Its Prometheus has a fixed list of targets, so `up` would turn 0 where the real one vanishes. */
function refuseRemoval({ run: { plan }, recording }: Recorded): void {
  if (!recording.events.some((event) => event.type === "target" && event.isRemoved)) return;
  throw new InputError({
    file: plan.file,
    message: `the live backend can't take a target out of service discovery, as ${plan.name} does`,
    next: "Run this scenario on the virtual backend.",
  });
}
