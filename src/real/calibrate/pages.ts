// Scrapes every metrics page, and keeps what the experiments need of each.

import { InputError } from "../../base/problem.js";
import { type PagedFamily, REPLICA, type Rises } from "../../check/calibrate/experiment.js";
import { CountWentBack, Ledger, levelsOf, replicaLabels, summed } from "../../check/calibrate/ledger.js";
import { labelKey } from "../../prometheus/promql/labels.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { type Exposition, parseExposition } from "../../prometheus/scrape/exposition.js";
import { fetchScrape } from "../../prometheus/scrape/fetch.js";
import type { PageAddress } from "./options.js";

/** One scrape of each page, in the order of the addresses. */
export type Round = Exposition[];

export class Pages {
  first: Round = [];
  last: Round = [];
  readonly #ledgers: Ledger[];

  constructor(
    readonly addresses: PageAddress[],
    private readonly mask: (scrape: string) => string,
  ) {
    this.#ledgers = addresses.map(() => new Ledger());
  }

  /** What has risen on each page since the last round. */
  async scrape(): Promise<Rises[]> {
    const pages = await Promise.all(this.addresses.map((address) => fetchPage(address, this.mask)));
    const rises = pages.map(({ file, scrape }, i) => {
      try {
        return this.#ledgers[i]!.enter(scrape);
      } catch (error) {
        if (!(error instanceof CountWentBack)) throw error;
        throw new InputError({
          file,
          message: `${error.family} went back between two scrapes, so this page is balanced over replicas, or its process restarted`,
          next: "Give each replica's own page with --metrics, and calibrate while none restarts.",
        });
      }
    });
    this.last = pages.map(({ scrape }) => scrape);
    if (this.first.length === 0) this.first = this.last;
    return rises;
  }

  /** Every family, and a way to add up the pages' rises. Of two with one name, the server's hides the gateway's. */
  merged(): { families: Map<string, PagedFamily>; sum(rounds: Rises[][]): Rises } {
    const families = new Map<string, PagedFamily>();
    const perReplica = new Map<string, Labels>();
    const relabel = (name: string, labels: Labels): Labels => ({ ...labels, ...perReplica.get(name) });
    for (const name of new Set(this.last.flatMap((page) => [...page.keys()]))) {
      const isGateways = !this.last.some((page, i) => page.has(name) && !this.addresses[i]!.isGateways);
      const partsIn = (round: Round) =>
        round.flatMap((page, i) => (this.addresses[i]!.isGateways === isGateways && page.get(name)) || []);
      const parts = partsIn(this.last);
      perReplica.set(name, Object.fromEntries(replicaLabels(parts).map((label) => [label, REPLICA])));
      const before = new Map<string, number>();
      for (const { labels, count } of partsIn(this.first).flatMap((part) => [...levelsOf(part).values()])) {
        const key = labelKey(relabel(name, labels));
        before.set(key, (before.get(key) ?? 0) + count);
      }
      families.set(name, { ...parts[0]!, series: parts.flatMap(({ series }) => series), isGateways, before });
    }
    const own = (rises: Rises, i: number): Rises =>
      new Map([...rises].filter(([name]) => families.get(name)?.isGateways === this.addresses[i]!.isGateways));
    return {
      families,
      sum: (rounds) =>
        summed(
          rounds.flatMap((round) => round.map(own)),
          relabel,
        ),
    };
  }
}

async function fetchPage(
  { url, isGateways, headers }: PageAddress,
  mask: (scrape: string) => string,
): Promise<{ file: string; scrape: Exposition }> {
  const flag = isGateways ? "--gateway-metrics" : "--metrics";
  const next = `Check ${flag}. If the page needs a token, add ${flag}-token-env or ${flag}-token-file.`;
  // On one connection, a balancer would keep to one replica and go unnoticed.
  const source = await fetchScrape(url, next, { ...(await headers()), connection: "close" });
  // An exporter may have nothing to show before the first request.
  if (!/^(?!\s*#|\s*$)|^# (TYPE|HELP) /m.test(source.text)) return { file: source.file, scrape: new Map() };
  try {
    return { file: source.file, scrape: parseExposition({ ...source, text: mask(source.text) }) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const line = error.problems[0]!.line;
    throw new InputError({
      file: source.file,
      line,
      message: "this page is not Prometheus metrics",
      next: `Check ${flag}.`,
    });
  }
}
