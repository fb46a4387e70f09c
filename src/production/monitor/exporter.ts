// Feeds a metrics library from the declarations that also turn a recording into series.
import type { Family } from "../../model/metrics/family.js";
import type { MetricInput, ServerIdentity } from "../../model/metrics/fields.js";
import { exchangeAmount, FamilyReader } from "../../model/metrics/reader.js";
import type { Event, ExchangeKind } from "../../model/recording.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Instrument, InstrumentMaker } from "../instruments/instrument.js";

export interface Caps {
  /** The label sets of one server, over all families. An update that needs one more is dropped and counted. */
  labelSets: number;
  /** The distinct values of a label that traffic chooses, such as `tool`. Later ones become `other`. */
  labelValues: number;
}

export const DEFAULT_CAPS: Caps = { labelSets: 5000, labelValues: 200 };

const OPEN_FIELDS = ["method", "tool", "protocol", "verb", "client", "workflow", "dependency"] as const;
export const LONGEST_VALUE = 128;

type Apply = Instrument["apply"];
type FamilyInstrument = Instrument & { family: Family };

/** The families of one process. */
export class Exporter {
  private readonly instruments: FamilyInstrument[];
  private readonly dropped: Instrument;

  constructor(
    families: readonly Family[],
    makeInstrument: InstrumentMaker,
    private readonly caps = DEFAULT_CAPS,
  ) {
    this.instruments = families.map((family) => ({ ...makeInstrument(family), family }));
    this.dropped = makeInstrument({
      name: "mcp_firedrill_dropped_updates_total",
      help: "Updates that were lost because a server had reached its cap on label sets.",
      type: "counter",
      measure: "count",
      labels: { server: "$server" },
    });
  }

  /** Call it once for each server. */
  feedFor(setting: ServerIdentity): Feed {
    const labels = { server: setting.server };
    this.dropped.zero(labels);
    return new Feed(this.instruments, setting, this.caps, () => this.dropped.apply(labels, 1));
  }
}

/** Takes what a process sees of one server. */
export class Feed {
  private readonly readers: (FamilyInstrument & { reader: FamilyReader })[];
  /** By identity: a reader gives one object for each label set. */
  private readonly admitted = new Set<Labels>();
  private readonly values = new Map(OPEN_FIELDS.map((field) => [field, new Set([""])]));

  constructor(
    instruments: FamilyInstrument[],
    setting: ServerIdentity,
    private readonly caps: Caps,
    private readonly drop: () => void,
  ) {
    this.readers = instruments.map((instrument) => ({
      ...instrument,
      reader: new FamilyReader(instrument.family, setting),
    }));
    for (const { reader, zero } of this.readers) {
      for (const labels of reader.initial) if (this.admits(labels)) zero(labels);
    }
  }

  /** `at` is when a check ended, on the clock of its `startedAt`. */
  event(event: Event & { at?: number }): void {
    for (const { family, reader, apply, zero } of this.readers) {
      if (family.source === event.type && family.type !== "gauge")
        this.bringIntoBeing(reader.siblingsOf(event as MetricInput), zero);
      for (const { labels, amount } of reader.updatesOf(event)) if (this.admits(labels)) apply(labels, amount);
    }
  }

  /** Takes an agent that has gone out of the counts of agents. */
  forget(agent: string): void {
    for (const { reader, apply } of this.readers) {
      for (const { labels, amount } of reader.forget(agent)) if (this.admits(labels)) apply(labels, amount);
    }
  }

  /** Counts an exchange as in flight, until the function that it returns is called. */
  started(kind: ExchangeKind): () => void {
    const running = this.seriesOf(kind, true);
    for (const { apply, labels } of running) apply(labels, 1);
    return () => {
      for (const { apply, labels } of running.splice(0)) apply(labels, -1);
    };
  }

  finished(kind: ExchangeKind, milliseconds: number, responseBytes: number): void {
    for (const { family, apply, labels } of this.seriesOf(kind, false)) {
      apply(labels, exchangeAmount(family, milliseconds, responseBytes));
    }
  }

  private seriesOf(seen: ExchangeKind, inFlight: boolean): { family: Family; apply: Apply; labels: Labels }[] {
    const kind = this.bounded(seen);
    return this.readers.flatMap(({ family, reader, apply, zero }) => {
      const labels = (family.measure === "inflight") === inFlight ? reader.labelsOf(kind) : undefined;
      if (!labels) return [];
      if (!this.admitted.has(labels)) this.bringIntoBeing(reader.siblingsOf(kind), zero);
      return this.admits(labels) ? [{ family, apply, labels }] : [];
    });
  }

  private bringIntoBeing(labelSets: Labels[], zero: Instrument["zero"]): void {
    for (const labels of labelSets) if (!this.admitted.has(labels) && this.admits(labels)) zero(labels);
  }

  private bounded(kind: ExchangeKind): ExchangeKind {
    let bounded = kind;
    for (const [field, known] of this.values) {
      const value = kind[field];
      if (known.has(value)) continue;
      if (known.size <= this.caps.labelValues && value.length <= LONGEST_VALUE) known.add(value);
      else bounded = { ...bounded, [field]: "other" };
    }
    return bounded;
  }

  private admits(labels: Labels): boolean {
    if (this.admitted.size < this.caps.labelSets) this.admitted.add(labels);
    if (this.admitted.has(labels)) return true;
    this.drop();
    return false;
  }
}
