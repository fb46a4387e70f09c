import { memo } from "../../base/memo.js";
import type { Check } from "../../mcp/probe/check.js";
import { labelKey } from "../../prometheus/promql/labels.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { ExchangeKind, Recording } from "../recording.js";
import { countExchanges, type Feed } from "./exchange-counts.js";
import { type Family, UP } from "./family.js";
import type { MetricInput } from "./fields.js";
import { hasProbe, type Metrics, type TargetName } from "./metrics.js";
import { countBetween, leavesReady, otherLabels, paceOf } from "./other-traffic.js";
import { FamilyReader, newLabelTree } from "./reader.js";
import { type ScrapedTarget, ScrapedTargets, type Scrapes } from "./scrapes.js";
import { Track } from "./track.js";

type Events = Recording["events"];

/** One kind of background request, in one family of one replica. */
interface Pulse {
  pace: number;
  amount: number;
  /** Where it is counted now. */
  track(isReady: boolean): Track | undefined;
}

/** One family in one process. */
interface Meter {
  reader: FamilyReader;
  tracks: Map<Labels, Track>;
}

const labelTreeOf = memo((_: Family) => newLabelTree(), new WeakMap());
const readersOf = memo((_: Family) => new Map<string, FamilyReader>(), new WeakMap());

/** Only the reader of a state remembers anything, so any other serves every process of every recording. */
function readerFor(family: Family, { server, environment }: Recording): FamilyReader {
  const make = (): FamilyReader => new FamilyReader(family, { server, environment }, labelTreeOf(family));
  return family.measure === "state" ? make() : memo(make, readersOf(family))(`${server}\0${environment}`);
}

/** The same strings in every recording, which a map need not read through again. */
const trackKeysOf = memo(
  (labels: Labels) => memo((familyAndTarget: string) => `${familyAndTarget}\0${labelKey(labels)}`),
  new WeakMap(),
);

export function trackKey({ name }: Family, { exporter, instance }: TargetName, labels: Labels): string {
  return trackKeysOf(labels)(`${name}\0${exporter}\0${instance}`);
}

/** What every exporter would show at each scrape: of a whole recording, or of a live world as it goes. */
export class Tally {
  /** A series has the same key in every recording. */
  readonly tracks = new Map<string, Track>();
  readonly targets: ScrapedTargets;
  private readonly meters = new Map<ScrapedTarget, Map<Family, Meter>>();
  private readonly bySource = new Map<string, Family[]>();
  private readonly countsProbe: boolean;

  /** It has the recording's targets, and has counted nothing yet. */
  constructor(
    private readonly recording: Recording,
    metrics: Metrics,
    private readonly families: readonly Family[],
    private readonly scrapes: Scrapes,
  ) {
    this.targets = new ScrapedTargets(recording, scrapes);
    this.countsProbe = hasProbe(metrics);
    for (const family of families) {
      if (family !== UP) this.bySource.set(family.source, [...(this.bySource.get(family.source) ?? []), family]);
    }
    const scraped = new Set([UP, ...metrics.families].map(({ exporter }) => exporter));
    for (const target of this.targets.all) {
      if (scraped.has(target.exporter) && families.includes(UP)) this.trackOf(UP, target, {});
      this.start(target, -1);
    }
  }

  /** Counts the whole recording. A gauge starts where the `earlier` events left it. */
  readRecording(earlier: Events): this {
    for (const event of earlier) if (event.type !== "target") this.readEvent(event, -1, true);
    for (const event of this.recording.events) if (event.at < this.scrapes.until) this.readEvent(event, event.at);
    const { exchanges } = this.recording;
    const feeds = exchanges.kinds.map((kind) => this.feedOf(kind));
    countExchanges(exchanges, feeds, this.scrapes, this.targets.all);
    for (const target of this.targets.all) this.readBackground(target);
    return this;
  }

  /** The background requests that the target counts. */
  pulsesOf(target: ScrapedTarget): Pulse[] {
    const replicas = this.targets.all.filter(({ exporter }) => exporter === target.exporter).length;
    return [...this.meters.get(target)!].flatMap(([family, { reader }]) =>
      (family.background?.requests ?? []).map((requests): Pulse => {
        const trackOf = memo((isFailing: boolean) => {
          const labels = otherLabels(family, reader, target.instance, requests, isFailing);
          return labels && this.trackOf(family, target, labels);
        }, new Map());
        return {
          pace: paceOf(family.background!, requests, replicas),
          amount: requests.amount,
          track: (isReady) => trackOf(!isReady && requests.isReadiness === true),
        };
      }),
    );
  }

  private readBackground(target: ScrapedTarget): void {
    const pulses = this.pulsesOf(target);
    if (pulses.length === 0) return;
    const { scrapes } = this;
    const checks = this.recording.events.filter((one) => one.type === "check" && one.vantage === target.instance);
    for (const { track } of pulses) track(true)?.touch(-1, 0);
    let isReady = true;
    for (let slot = 1, next = 0; slot < scrapes.slots; slot++) {
      const to = Math.min(scrapes.timeOf(slot - 1), scrapes.until);
      const from = Math.max(0, scrapes.timeOf(slot - 2), target.since[slot]!);
      while (next < checks.length && checks[next]!.at <= to) isReady = leavesReady(checks[next++] as Check);
      if (!(from < to)) continue;
      for (const { pace, amount, track } of pulses) {
        const count = countBetween(pace, from, to);
        if (count > 0) track(isReady)?.record(to, slot, amount, count);
      }
    }
  }

  /** A new process has forgotten what the last one knew. */
  start(target: ScrapedTarget, at: number): void {
    const meters = new Map<Family, Meter>();
    this.meters.set(target, meters);
    for (const family of this.families) {
      if (family === UP || family.exporter !== target.exporter) continue;
      const reader = readerFor(family, this.recording);
      meters.set(family, { reader, tracks: new Map() });
      for (const labels of reader.initial) this.trackOf(family, target, labels).touch(at, this.scrapes.slotOf(at));
    }
  }

  readEvent(event: Events[number], at: number, gaugesOnly = false): void {
    if (event.type === "check" && event.isUnexported) return;
    const seen = event as MetricInput;
    if (event.type === "target" && event.up && at > 0)
      this.start(this.targets.named(event.exporter, event.instance)!, at);
    const slot = this.scrapes.slotOf(event.type === "target" && at === 0 ? -1 : at);
    for (const family of this.bySource.get(event.type) ?? []) {
      if (gaugesOnly && family.type !== "gauge") continue;
      if (event.type === "target" && event.exporter !== family.exporter) continue;
      const target = this.targets.seeing(family.exporter, seen.vantage ?? seen.agent ?? seen.instance);
      if (!target) continue;
      const { reader } = this.meters.get(target)!.get(family)!;
      for (const { labels, amount } of reader.updatesOf(event)) {
        this.trackOf(family, target, labels).record(at, slot, amount, seen.weight ?? 1);
      }
      if (family.type === "gauge") continue;
      for (const labels of reader.siblingsOf(seen)) this.trackOf(family, target, labels).touch(at, slot);
    }
  }

  feedOf(kind: ExchangeKind): Feed | undefined {
    const families = this.bySource.get(kind.layer);
    if (!families || (kind.actor === "probe" && !this.countsProbe)) return undefined;
    const feed: Feed = { counted: [], held: [], touched: [], alongside: [] };
    for (const family of families) {
      const target = this.targets.seeing(family.exporter, kind.replica);
      if (!target) continue;
      const { reader } = this.meters.get(target)!.get(family)!;
      const labels = reader.labelsOf(kind);
      if (labels) feed[family.measure === "inflight" ? "held" : "counted"].push(this.trackOf(family, target, labels));
      feed.touched.push(...reader.siblingsOf(kind).map((sibling) => this.trackOf(family, target, sibling)));
      if (!labels || kind.actor !== "agent" || kind.outcome !== "ok") continue;
      for (const other of family.alongside ?? []) {
        feed.alongside.push({ ...other, track: this.trackOf(family, target, { ...labels, ...other.labels }) });
      }
    }
    return Object.values(feed).some((tracks) => tracks.length > 0) ? feed : undefined;
  }

  private trackOf(family: Family, target: ScrapedTarget, labels: Labels): Track {
    const known = this.meters.get(target)?.get(family)?.tracks;
    let track = known?.get(labels);
    if (track) return track;
    const key = trackKey(family, target, labels);
    track = this.tracks.get(key) ?? new Track(family, target, labels, this.scrapes);
    this.tracks.set(key, track);
    known?.set(labels, track);
    return track;
  }
}
