import { createServer, type Server } from "node:http";
import { Gauge, Registry } from "prom-client";
import { listenOn } from "../../mcp/protocol/real/listen.js";
import type { Spans } from "../../model/trace/spans.js";
import { Fleet } from "./fleet.js";
import type { MonitorConfig } from "./monitor-config.js";
import { type ConfigSource, Reloader } from "./reload.js";
import type { Log } from "./server-watch.js";

interface RunningMonitor {
  url: string;
  /** Only with a source. */
  reload: (() => void) | undefined;
  stop(): Promise<void>;
}

/** Checks each server on its schedule, and serves what it saw at /metrics. */
export async function startMonitor(
  config: MonitorConfig,
  log: Log,
  spans?: Spans,
  source?: ConfigSource,
): Promise<RunningMonitor> {
  const registry = new Registry();
  const fleet = new Fleet(registry, config.maxLabelSets, log, spans);
  const start = fleet.prepare(config);
  new Gauge({
    name: "mcp_firedrill_manifest_valid",
    help: "0 while the manifest file cannot be used, and the last good one stays in force.",
    labelNames: ["server"],
    registers: [registry],
    collect() {
      this.reset();
      for (const { server, manifests } of fleet.watches)
        if (manifests) this.set({ server: server.name }, Number(!manifests.problem));
    },
  });
  const http = metricsServer(registry, fleet);
  const origin = await listenOn(http, config.listen ?? "9464");
  await start();
  const reloader = source && new Reloader(source, config, fleet, registry, log);
  return {
    url: `${origin}/metrics`,
    reload: reloader && (() => reloader.request()),
    async stop() {
      http.close().closeAllConnections();
      await reloader?.stop();
      await fleet.stop();
    },
  };
}

function metricsServer(registry: Registry, fleet: Fleet): Server {
  return createServer(async ({ url = "" }, response) => {
    const [path] = url.split("?");
    if (path === "/metrics") response.setHeader("content-type", registry.contentType).end(await registry.metrics());
    else if (path === "/digests")
      response
        .setHeader("content-type", "application/json")
        .end(JSON.stringify(fleet.watches.flatMap((watch) => watch.digest() ?? [])));
    else if (path === "/healthz") response.end("ok\n");
    else response.writeHead(404).end("The metrics are at /metrics.\n");
  });
}
