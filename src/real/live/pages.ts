// The metrics pages of a live world: one for each replica, vantage and agent, fed as things happen.

import { createServer, type Server } from "node:http";
import type { Clock } from "../../mcp/protocol/wire.js";
import { type Family, UP } from "../../model/metrics/family.js";
import { storedPartLabels } from "../../model/metrics/measure.js";
import { type Scraping, targetLabels } from "../../model/metrics/metrics.js";
import { countBetween, leavesReady } from "../../model/metrics/other-traffic.js";
import { exchangeAmount } from "../../model/metrics/reader.js";
import { type ScrapedTarget, Scrapes } from "../../model/metrics/scrapes.js";
import { steadyEvents, steadyPeriod } from "../../model/metrics/steady.js";
import { Tally } from "../../model/metrics/tally.js";
import type { Track } from "../../model/metrics/track.js";
import type { ExchangeKind, Recording } from "../../model/recording.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Store } from "../../prometheus/promql/store.js";
import type { RecordingListener } from "../../record/recorder.js";
import type { ScrapeTarget } from "../stack/configs.js";
import { seriesText, valueText } from "../stack/exposition.js";

/** A real Prometheus picks the moments of its scrapes, so everything is counted at one time, which is in one slot. */
const TIME = -1;
const SLOT = 0;

/** Where a counter stood in the backfilled past and in the tally, at the moment when the one gave way to the other. */
interface Seam {
  past: number;
  live: number;
}

/** A call that stands for several stands for calls that are spread in time, so a scrape sees their mean in flight. */
interface Flight {
  tracks: Track[];
  weight: number;
  from: number;
  to: number;
}

export class Pages implements RecordingListener {
  /** The scrapes that were turned away because the scenario had stopped the process, or its scrapes. */
  refusals = 0;
  readonly #tally: Tally;
  readonly #targets: ScrapedTarget[];
  readonly #down = new Set<ScrapedTarget>();
  /** For each part of a track. */
  readonly #seams = new WeakMap<Track, Seam[]>();
  #past: { store: Store; until: number } | undefined;
  #flights: Flight[] = [];
  /** The scenario's time 0, and how far from it the background requests have been counted. */
  #background: { origin: number; until: number } | undefined;
  #isScraped = true;
  readonly #unready = new Set<string>();

  /** They begin with every series that the healthy run's past has. */
  constructor(
    healthy: Recording,
    families: readonly Family[],
    private readonly scraping: Scraping,
  ) {
    const interval = scraping.intervals.scrape;
    this.#tally = new Tally(healthy, scraping.metrics, [...new Set([UP, ...families])], new Scrapes(interval, 0, 1));
    this.#targets = [...this.#tally.tracks.values()].filter(({ family }) => family === UP).map(({ target }) => target);

    const { kinds, kind, end } = healthy.exchanges;
    for (const index of new Set(kind.filter((_, row) => end[row]! < steadyPeriod(interval)))) {
      this.started(kinds[index]!, 1)();
      this.finished(kinds[index]!, 0, 0, 1);
    }
    for (const event of steadyEvents(healthy, interval)) if (event.type !== "target") this.event(event);
  }

  event(event: Recording["events"][number]): void {
    if (event.type === "check") this.#unready[leavesReady(event) ? "delete" : "add"](event.vantage);
    if (event.type === "scrapes") this.#isScraped = event.up;
    if (event.type === "target") {
      this.#countBackground();
      const target = this.#tally.targets.named(event.exporter, event.instance);
      if (!target) return;
      if (event.at >= 0) this.#crossSeam();
      if (!event.up) this.#down.add(target);
      else if (this.#down.delete(target)) this.#restart(target);
    }
    this.#tally.readEvent(event, TIME);
  }

  started(kind: ExchangeKind, weight: number): () => void {
    const tracks = this.#tally.feedOf(kind)?.held ?? [];
    const flight = { tracks, weight, from: Date.now(), to: Infinity };
    const isSpread = weight !== 1;
    if (isSpread && tracks.length > 0) this.#flights.push(flight);
    const add = (amount: number): void => {
      for (const track of tracks) track.record(TIME, SLOT, isSpread ? 0 : amount, 1);
    };
    add(1);
    return () => {
      add(-1);
      flight.to = Date.now();
    };
  }

  finished(kind: ExchangeKind, milliseconds: number, responseBytes: number, weight: number): void {
    const { counted = [], touched = [], alongside = [] } = this.#tally.feedOf(kind) ?? {};
    for (const track of counted) track.record(TIME, SLOT, exchangeAmount(track, milliseconds, responseBytes), weight);
    for (const track of touched) track.touch(TIME, SLOT);
    for (const { track, amount, share } of alongside) track.record(TIME, SLOT, amount, share * weight);
  }

  /** `past` is what Prometheus was given, up to `at`. */
  continueFrom(past: Store, at: number, clock: Clock): void {
    this.#past = { store: past, until: at };
    this.#background = { origin: at, until: 0 };
    for (const target of this.#targets)
      for (const { track } of this.#tally.pulsesOf(target)) track(true)?.touch(TIME, SLOT);
    clock.after(at - clock.now(), () => this.#crossSeam());
  }

  /** It isn't listening yet. */
  server(): Server {
    return createServer((request, response) => {
      const target = this.#targets[Number(request.url!.slice(1))];
      if (!target) return void response.writeHead(404).end();
      // A scrape can get here before a late timer.
      if (this.#past && Date.now() > this.#past.until) this.#crossSeam();
      this.#countBackground();
      if (this.#down.has(target) || (target.exporter === "server" && !this.#isScraped)) {
        this.refusals++;
        return void response.writeHead(503).end();
      }
      response.writeHead(200, { "content-type": "text/plain; version=0.0.4" }).end(this.#page(target));
    });
  }

  /** Those of each page's `up`. */
  get labels(): Labels[] {
    return this.#targets.map((target) => targetLabels(this.scraping.metrics, UP, target));
  }

  targetsAt(url: string): ScrapeTarget[] {
    return this.labels.map((labels, index) => ({ url: `${url}/${index}`, labels, honorLabels: true }));
  }

  #countBackground(): void {
    if (!this.#background || this.#past) return;
    const { origin, until: from } = this.#background;
    const until = Math.max(from, Date.now() - origin);
    this.#background.until = until;
    for (const target of this.#targets.filter((one) => !this.#down.has(one))) {
      for (const { pace, amount, track } of this.#tally.pulsesOf(target)) {
        const count = countBetween(pace, from, until);
        if (count > 0) track(!this.#unready.has(target.instance))?.record(TIME, SLOT, amount, count);
      }
    }
  }

  #restart(target: ScrapedTarget): void {
    for (const [key, track] of this.#tally.tracks) if (track.target === target) this.#tally.tracks.delete(key);
    this.#tally.start(target, TIME);
  }

  /** From now on, each counter goes on from its last sample in the past, so that Prometheus sees no reset. */
  #crossSeam(): void {
    if (!this.#past) return;
    const { store } = this.#past;
    for (const [key, track] of this.#tally.tracks) {
      if (track.family.type === "gauge") continue;
      const series = this.#series(key, track);
      this.#seams.set(
        track,
        series.map(({ labels, value }) => ({ past: store.get(labels)?.values.at(-1) ?? 0, live: value })),
      );
    }
    this.#past = undefined;
  }

  /**
   * Series come with their final labels. One process can stand for several of the team's scrape jobs, which no single
   * job of ours could relabel. A label of `up` that a series lacks is given empty, or Prometheus would add it.
   */
  #page(target: ScrapedTarget): string {
    const names = Object.keys(targetLabels(this.scraping.metrics, UP, target));
    const blanks = Object.fromEntries(names.map((name) => [name, ""]));
    const means = this.#meansInFlight();
    let text = "";
    for (const [key, track] of this.#tally.tracks) {
      if (track.target !== target || track.family === UP) continue;
      for (const [index, { labels, value }] of this.#series(key, track).entries()) {
        const { past = 0, live = 0 } = this.#seams.get(track)?.[index] ?? {};
        const shown = past + (value - live) + Math.round(means.get(track) ?? 0);
        text += `${seriesText({ ...blanks, ...labels })} ${valueText(shown)}\n`;
      }
    }
    return text;
  }

  /** None, until the track has come into being. */
  #series(key: string, track: Track): { labels: Labels; value: number }[] {
    const values = track.values().map((part) => part[SLOT]!);
    return storedPartLabels(this.scraping, track.family, { key, labels: track.labels, target: track.target }).flatMap(
      (labels, part) => (labels && !Number.isNaN(values[part]) ? { labels, value: values[part]! } : []),
    );
  }

  /** Over the last scrape interval. */
  #meansInFlight(): Map<Track, number> {
    const interval = this.scraping.intervals.scrape;
    const now = Date.now();
    this.#flights = this.#flights.filter(({ to }) => to > now - interval);
    const means = new Map<Track, number>();
    for (const { tracks, weight, from, to } of this.#flights) {
      const mean = (weight * (Math.min(to, now) - Math.max(from, now - interval))) / interval;
      for (const track of tracks) means.set(track, (means.get(track) ?? 0) + mean);
    }
    return means;
  }
}
