// The metrics pages of a live world: one for each replica, vantage and agent, fed as things happen.
import { createServer, type Server } from "node:http";
import type { Clock } from "../../mcp/protocol/wire.js";
import { type Exporter, type Family, UP } from "../../model/metrics/family.js";
import type { Seen } from "../../model/metrics/fields.js";
import { tallyOf } from "../../model/metrics/measure.js";
import { hasProbe, type Scraping } from "../../model/metrics/metrics.js";
import { Scrapes, type Target, type Targets } from "../../model/metrics/scrapes.js";
import { periodOf, steadyEvents } from "../../model/metrics/steady.js";
import type { ExchangeKind, Recording } from "../../model/recording.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Store } from "../../prometheus/promql/store.js";
import type { Witness } from "../../record/recorder.js";
import type { ScrapeTarget } from "../stack/configs.js";
import { ProcessPage } from "./process-page.js";

export class Pages implements Witness {
  /** The scrapes that were turned away because the scenario had stopped the process. */
  refusals = 0;
  readonly #targets: Targets;
  readonly #pages = new Map<Target, ProcessPage>();
  readonly #exporters: Exporter[];
  readonly #countsProbe: boolean;
  #seam: { at: number; past: Store } | undefined;

  /** They begin with every series that the twin's healthy past has. */
  constructor(twin: Recording, families: readonly Family[], scraping: Scraping) {
    const interval = scraping.intervals.scrape;
    const { targets, tracks } = tallyOf(twin, twin, scraping, [UP], new Scrapes(interval, 0, 1));
    const setting = { server: twin.server, environment: twin.environment };
    this.#targets = targets;
    for (const { target } of tracks.values())
      this.#pages.set(target, new ProcessPage(target, families, scraping, setting));
    this.#exporters = [...new Set(families.map(({ exporter }) => exporter))];
    this.#countsProbe = hasProbe(scraping.metrics);

    const { kinds, kind, end } = twin.exchanges;
    for (const index of new Set(kind.filter((_, row) => end[row]! < periodOf(interval)))) {
      this.started(kinds[index]!, 1)();
      this.finished(kinds[index]!, 0, 0, 1);
    }
    for (const event of steadyEvents(twin, interval)) if (event.type !== "target") this.event(event);
  }

  event(event: Recording["events"][number]): void {
    if (event.type !== "target") {
      const { vantage, agent } = event as Seen;
      for (const page of this.#seeing(vantage ?? agent)) page.meters.feedFor(1).event(event);
      return;
    }
    const page = this.#pages.get(this.#targets.named(event.exporter, event.instance)!);
    if (!page) return;
    if (event.at >= 0) this.#crossSeam();
    if (event.up && !page.isUp) page.restart();
    page.isUp = event.up;
    page.meters.feedFor(1).event(event);
  }

  started(kind: ExchangeKind, weight: number): () => void {
    const ends = this.#counting(kind).map((page) => page.meters.started(kind, weight));
    return () => {
      for (const end of ends) end();
    };
  }

  finished(kind: ExchangeKind, milliseconds: number, responseBytes: number, weight: number): void {
    for (const page of this.#counting(kind)) page.meters.feedFor(weight).finished(kind, milliseconds, responseBytes);
  }

  /** `past` is what Prometheus was given, up to `at`. */
  continueFrom(past: Store, at: number, clock: Clock): void {
    this.#seam = { at, past };
    clock.after(at - clock.now(), () => this.#crossSeam());
  }

  /** It isn't listening yet. */
  server(): Server {
    const pages = [...this.#pages.values()];
    return createServer((request, response) => {
      const page = pages[Number(request.url!.slice(1))];
      if (!page) return void response.writeHead(404).end();
      // A scrape can get here before a late timer.
      if (this.#seam && Date.now() > this.#seam.at) this.#crossSeam();
      if (!page.isUp) {
        this.refusals++;
        return void response.writeHead(503).end();
      }
      void page
        .text()
        .then((text) => response.writeHead(200, { "content-type": "text/plain; version=0.0.4" }).end(text));
    });
  }

  /** Those of each page's `up`. */
  get labels(): Labels[] {
    return [...this.#pages.values()].map(({ labels }) => labels);
  }

  targetsAt(url: string): ScrapeTarget[] {
    return this.labels.map((labels, index) => ({ url: `${url}/${index}`, labels, honorLabels: true }));
  }

  #crossSeam(): void {
    if (!this.#seam) return;
    for (const page of this.#pages.values()) page.continueFrom(this.#seam.past);
    this.#seam = undefined;
  }

  #counting({ actor, replica }: ExchangeKind): ProcessPage[] {
    return actor === "probe" && !this.#countsProbe ? [] : this.#seeing(replica);
  }

  #seeing(instance: string | undefined): ProcessPage[] {
    return this.#exporters.flatMap((exporter) => this.#pages.get(this.#targets.seeing(exporter, instance)!) ?? []);
  }
}
