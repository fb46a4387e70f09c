// A running monitor's config file: read again on request, or whenever it changes.

import { Gauge, type Registry } from "prom-client";
import { SECOND } from "../../base/duration.js";
import type { Fleet } from "./fleet.js";
import type { MonitorConfig } from "./monitor-config.js";
import type { Log } from "./server-watch.js";

export interface ConfigSource {
  read(): MonitorConfig;
  /** Whether it is read every few seconds, so that a change needs no signal. */
  isWatched: boolean;
}

const FIXED_AT_START = ["listen", "maxLabelSets"] as const;
const POLL = 5 * SECOND;

export class Reloader {
  private queue = Promise.resolve();
  /** Why the last reload failed. */
  private problem: string | undefined;
  private readonly timer: NodeJS.Timeout | undefined;
  private inForce: MonitorConfig;
  private isStopped = false;
  private readonly successful: Gauge;
  private readonly succeededAt: Gauge;

  constructor(
    private readonly source: ConfigSource,
    private readonly atStart: MonitorConfig,
    private readonly fleet: Fleet,
    registry: Registry,
    private readonly log: Log,
  ) {
    this.successful = new Gauge({
      name: "mcp_firedrill_config_last_reload_successful",
      help: "0 while the config file cannot be used, and the last good one stays in force.",
      registers: [registry],
    });
    this.succeededAt = new Gauge({
      name: "mcp_firedrill_config_last_reload_success_timestamp_seconds",
      help: "When the config that is in force was read.",
      registers: [registry],
    });
    this.inForce = atStart;
    this.successful.set(1);
    this.succeededAt.setToCurrentTime();
    // Kubernetes changes a mounted ConfigMap or Secret by swapping a link above the file, which only polling is sure to see.
    if (source.isWatched) this.timer = setInterval(() => this.request(false), POLL);
  }

  /** Reloads run one after another. One that nobody asked for reports only what is new. */
  request(isAsked = true): void {
    this.queue = this.queue.then(() => this.reload(isAsked));
  }

  stop(): Promise<void> {
    this.isStopped = true;
    clearInterval(this.timer);
    return this.queue;
  }

  private async reload(isAsked: boolean): Promise<void> {
    if (this.isStopped) return;
    const before = this.problem;
    try {
      const config = this.source.read();
      const change = await this.fleet.prepare(config)();
      const isNew = Object.values(change).flat().length > 0 || differing(config, this.inForce).length > 0;
      this.inForce = config;
      this.problem = undefined;
      if (!isAsked && !isNew && before === undefined) return;
      this.successful.set(1);
      this.succeededAt.setToCurrentTime();
      this.log({ event: "config_reloaded", ...change });
      for (const key of differing(config, this.atStart))
        this.log({ event: "restart_needed", key, detail: `the change to ${key} takes effect at the next start` });
    } catch (error) {
      this.problem = (error as Error).message;
      this.successful.set(0);
      if (isAsked || this.problem !== before)
        this.log({ event: "config_refused", detail: this.problem, kept: "the last good config stays in force" });
    }
  }
}

/** Of the keys that only a start can change. */
function differing(a: MonitorConfig, b: MonitorConfig): string[] {
  return FIXED_AT_START.filter((key) => a[key] !== b[key]);
}
