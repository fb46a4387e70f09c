// What both wrappers need to reach prom-client.
import { type Registry, register } from "prom-client";
import { REFERENCE } from "../../model/metrics/reference.js";
import type { ExchangeKind } from "../../model/recording.js";
import { Exporter, type Feed } from "../monitor/exporter.js";
import { Names } from "./names.js";

export interface MetricsOptions {
  /** The `server` label: the name that the monitor has for this server. */
  server: string;
  /** Default: prom-client's global one. */
  registry?: Registry | undefined;
}

export interface MetricsSink {
  registry: Registry;
  feed: Feed;
  names: Names;
}

type Side = "server" | "agent";

/** By the first metric that it registered, so that a registry which was cleared starts anew. */
const exporters = new WeakMap<object, { exporter: Exporter; sinks: Map<string, MetricsSink> }>();

/** All who name the same registry and server share one, and its caps. */
export function sharedSink(side: Side, { server, registry = register }: MetricsOptions): MetricsSink {
  demandName("server", server);
  const families = REFERENCE.filter(({ exporter }) => exporter === side);
  const first = (): object => registry.getSingleMetric(families[0]!.name) ?? {};
  if (!exporters.has(first())) {
    const exporter = new Exporter(families, registry);
    exporters.set(first(), { exporter, sinks: new Map() });
  }
  const { exporter, sinks } = exporters.get(first())!;
  if (!sinks.has(server))
    sinks.set(server, { registry, feed: exporter.feedFor({ server, environment: "" }), names: new Names() });
  return sinks.get(server)!;
}

export function demandName(option: string, value: unknown): void {
  if (typeof value !== "string" || value === "") throw new TypeError(`mcp-firedrill: "${option}" must be a name`);
}

export function withKindDefaults(fields: Pick<ExchangeKind, "layer"> & Partial<ExchangeKind>): ExchangeKind {
  return {
    actor: "agent",
    method: "",
    tool: "",
    outcome: "ok",
    verb: "POST",
    httpStatus: 0,
    errorCode: 0,
    protocol: "",
    transport: "http",
    replica: "",
    dependency: "",
    client: "",
    workflow: "",
    ...fields,
  };
}
