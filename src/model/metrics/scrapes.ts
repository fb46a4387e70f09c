import { DAY } from "../../base/duration.js";
import type { Recording } from "../recording.js";
import type { ExporterKind } from "./family.js";
import type { TargetName } from "./metrics.js";

/**
 * The scrapes in [0, until), as slots. Slot 0 is the moment before time 0, slot k + 1 is scrape k, and the last slot is
 * the moment before `until`. What happens is first seen in the next slot.
 */
export class Scrapes {
  readonly count: number;
  readonly slots: number;

  constructor(
    readonly interval: number,
    /** The time of scrape 0, less than one interval. */
    readonly phase: number,
    readonly until: number,
  ) {
    this.count = Math.max(0, Math.ceil((until - phase) / interval));
    this.slots = this.count + 2;
  }

  timeOf(scrape: number): number {
    return this.phase + scrape * this.interval;
  }

  slotOf(time: number): number {
    return time < 0 ? 0 : Math.ceil((time - this.phase) / this.interval) + 1;
  }
}

/** Values of `since`. */
export const LONG_AGO = Number.NEGATIVE_INFINITY;
export const DOWN = Number.POSITIVE_INFINITY;

/** How long a process that started `LONG_AGO` has been counting, whatever the rules read. */
export const UPTIME = 400 * DAY;

export interface ScrapedTarget extends TargetName {
  /** At each slot, when the process that answers was started. NaN while Prometheus doesn't know of the target. */
  since: Float64Array;
}

export class ScrapedTargets {
  readonly all: ScrapedTarget[] = [];

  constructor({ events }: Pick<Recording, "events">, scrapes: Scrapes) {
    const add = (exporter: ExporterKind, instance: string): ScrapedTarget => {
      const index = this.all.filter((target) => target.exporter === exporter).length;
      this.all.push({ exporter, instance, index, since: new Float64Array(scrapes.slots).fill(Number.NaN) });
      return this.all.at(-1)!;
    };
    add("gateway", "gateway").since.fill(LONG_AGO);
    for (const event of events) {
      if (event.type !== "target" || event.at >= scrapes.until) continue;
      const target = this.named(event.exporter, event.instance) ?? add(event.exporter, event.instance);
      const startedAt = event.at <= 0 ? LONG_AGO : event.at;
      const gone = event.isRemoved ? Number.NaN : DOWN;
      target.since.fill(event.up ? startedAt : gone, event.at <= 0 ? 0 : scrapes.slotOf(event.at));
    }
  }

  named(exporter: ExporterKind, instance: string | undefined): ScrapedTarget | undefined {
    return this.all.find((target) => target.exporter === exporter && target.instance === instance);
  }

  /** What names no target of this kind is seen by the first. */
  seeing(exporter: ExporterKind, instance: string | undefined): ScrapedTarget | undefined {
    return this.named(exporter, instance) ?? this.all.find((target) => target.exporter === exporter);
  }
}
