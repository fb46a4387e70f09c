import { createServer, type Server } from "node:http";
import { Gauge, Registry } from "prom-client";
import { listenOn } from "../../mcp/protocol/real/listen.js";
import { REFERENCE } from "../../model/metrics/reference.js";
import type { Spans } from "../../model/trace/spans.js";
import { promClientInstruments } from "../instruments/prom-client.js";
import { DEFAULT_CAPS, Exporter } from "./exporter.js";
import type { MonitorConfig } from "./monitor-config.js";
import { type Log, ServerWatch } from "./server-watch.js";

interface RunningMonitor {
  url: string;
  stop(): Promise<void>;
}

const STAGGER_MS = 250;
const GRACE_MS = 2000;

/** Checks each server on its schedule, and serves what it saw at /metrics. */
export async function startMonitor(config: MonitorConfig, log: Log, spans?: Spans): Promise<RunningMonitor> {
  const { servers, listen = "9464", vantage = "local", maxLabelSets = DEFAULT_CAPS.labelSets } = config;
  const registry = new Registry();
  const families = REFERENCE.filter(({ exporter }) => exporter === "monitor");
  const exporter = new Exporter(families, promClientInstruments(registry), {
    ...DEFAULT_CAPS,
    labelSets: maxLabelSets,
  });
  const watches = servers.map((server) => new ServerWatch(server, vantage, exporter, log, spans));
  new Gauge({
    name: "mcp_firedrill_manifest_valid",
    help: "0 while the manifest file cannot be used, and the last good one stays in force.",
    labelNames: ["server"],
    registers: [registry],
    collect() {
      for (const { server, manifests } of watches)
        if (manifests) this.set({ server: server.name }, Number(!manifests.problem));
    },
  });
  const http = metricsServer(registry, watches);
  const origin = await listenOn(http, listen);
  // Spread out, so that no check spends its deadline waiting for the others.
  for (const [i, watch] of watches.entries())
    watch.start(i * Math.min(STAGGER_MS, watch.server.interval / watches.length));
  return {
    url: `${origin}/metrics`,
    async stop() {
      http.close().closeAllConnections();
      await Promise.all(watches.map((watch) => watch.stop(GRACE_MS)));
    },
  };
}

function metricsServer(registry: Registry, watches: ServerWatch[]): Server {
  return createServer(async ({ url = "" }, response) => {
    const [path] = url.split("?");
    if (path === "/metrics") response.setHeader("content-type", registry.contentType).end(await registry.metrics());
    else if (path === "/digests")
      response
        .setHeader("content-type", "application/json")
        .end(JSON.stringify(watches.flatMap((watch) => watch.digest() ?? [])));
    else if (path === "/healthz") response.end("ok\n");
    else response.writeHead(404).end("The metrics are at /metrics.\n");
  });
}
