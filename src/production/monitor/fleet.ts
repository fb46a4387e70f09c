// The servers that a monitor watches, as its config changes.

import type { Registry } from "prom-client";
import { readSecret, type Secret } from "../../mcp/probe/credentials.js";
import { Redactor } from "../../mcp/probe/redact.js";
import { isObject } from "../../mcp/protocol/wire.js";
import { REFERENCE } from "../../model/metrics/reference.js";
import type { Spans } from "../../model/trace/spans.js";
import { promClientInstruments } from "../instruments/prom-client.js";
import { DEFAULT_CAPS, Exporter } from "./exporter.js";
import type { MonitorConfig, MonitoredServer } from "./monitor-config.js";
import { type Log, ServerWatch } from "./server-watch.js";

/** Servers, by name. */
export type FleetChange = Record<"added" | "changed" | "removed", string[]>;

interface Member {
  watch: ServerWatch;
  /** While they stay the same, so do its series. */
  settings: string;
  /** What its probers were given once, and don't read again. */
  secrets: string;
}

const STAGGER_MS = 250;
const GRACE_MS = 2000;

export class Fleet {
  private members = new Map<string, Member>();
  private readonly exporter: Exporter;

  constructor(
    private readonly registry: Registry,
    labelSets: number | undefined,
    private readonly log: Log,
    private readonly spans?: Spans,
  ) {
    const families = REFERENCE.filter(({ exporter }) => exporter === "monitor");
    this.exporter = new Exporter(families, promClientInstruments(registry), {
      ...DEFAULT_CAPS,
      labelSets: labelSets ?? DEFAULT_CAPS.labelSets,
    });
  }

  get watches(): ServerWatch[] {
    return [...this.members.values()].map(({ watch }) => watch);
  }

  /** Throws, with nothing changed, if any server can't be watched. Otherwise it gives the step that puts them in force. */
  prepare({ servers, vantage = "local" }: MonitorConfig): () => Promise<FleetChange> {
    const next = new Map(
      servers.map((server): [string, Member] => {
        const old = this.members.get(server.name);
        const [settings, secrets] = [settingsOf(server, vantage), secretsOf(server)];
        if (old?.settings === settings && old.secrets === secrets) return [server.name, old];
        const watch = new ServerWatch(server, vantage, this.log, this.spans, old?.watch);
        return [server.name, { watch, settings, secrets }];
      }),
    );
    return () => this.become(next);
  }

  async stop(): Promise<void> {
    await Promise.all(this.watches.map((watch) => watch.stop(GRACE_MS)));
  }

  private async become(next: Map<string, Member>): Promise<FleetChange> {
    const before = this.members;
    const leaving = [...before].filter(([name, member]) => next.get(name) !== member);
    const coming = [...next].filter(([name, member]) => before.get(name) !== member);
    // With other settings, a status that is no longer checked would stay green for ever.
    const keepsSeries = (name: string): boolean => {
      const [old, now] = [before.get(name), next.get(name)];
      return old?.settings === now?.settings && old?.watch.environment === now?.watch.environment;
    };
    await Promise.all(leaving.map(([, { watch }]) => watch.stop(GRACE_MS)));
    await removeSeries(this.registry, new Set(leaving.map(([name]) => name).filter((name) => !keepsSeries(name))));
    this.members = next;
    for (const [i, [server, { watch }]] of coming.entries()) {
      const feed = keepsSeries(server)
        ? before.get(server)!.watch.feed
        : this.exporter.feedFor({ server, environment: watch.environment });
      // Spread out, so that no check spends its deadline waiting for the others.
      watch.start(feed, i * Math.min(STAGGER_MS, watch.server.interval / coming.length));
    }
    const names = coming.map(([name]) => name);
    return {
      added: names.filter((name) => !before.has(name)),
      changed: names.filter((name) => before.has(name)),
      removed: [...before.keys()].filter((name) => !next.has(name)),
    };
  }
}

/** The same however the file is laid out: in whatever order its keys stand, and on whatever line a secret is named. */
function settingsOf(server: MonitoredServer, ownVantage: string): string {
  const vantages = server.vantages.map(({ name = ownVantage, target }) => ({ name, target }));
  return JSON.stringify({ ...server, vantages }, (_, value: unknown) => {
    if (!isObject(value)) return value;
    const entries = Object.entries(value).filter(([key]) => key !== "place" || !("env" in value));
    return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}

function secretsOf({ vantages }: MonitoredServer): string {
  const { command, env, headers } = vantages[0]!.target;
  const read = ([name, value]: [string, string | Secret | undefined]): string =>
    `${name}=${typeof value === "object" ? readSecret(value, new Redactor()) : value}`;
  return JSON.stringify(
    Object.entries((command ? env : headers) ?? {})
      .map(read)
      .sort(),
  );
}

async function removeSeries(registry: Registry, servers: Set<unknown>): Promise<void> {
  if (servers.size === 0) return;
  for (const { name, values } of await registry.getMetricsAsJSON()) {
    for (const { labels } of values.filter((value) => servers.has(value.labels.server))) {
      const { le: _, ...own } = labels;
      registry.getSingleMetric(name)!.remove(own);
    }
  }
}
