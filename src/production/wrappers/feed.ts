// What the wrappers need to reach a metrics library.
import { createNoopMeter, type Meter } from "@opentelemetry/api";
import { type Registry, register } from "prom-client";
import { REFERENCE } from "../../model/metrics/reference.js";
import type { ExchangeKind } from "../../model/recording.js";
import { openTelemetryInstruments } from "../instruments/open-telemetry.js";
import { promClientInstruments } from "../instruments/prom-client.js";
import { Exporter, type Feed, LONGEST_VALUE } from "../monitor/exporter.js";
import { Names } from "./names.js";

export type OptionalMeter = Meter | undefined;

export interface ProcessOptions<M extends OptionalMeter = undefined> {
  /** Any number of wrappers may share a registry. Default: prom-client's global one. */
  registry?: Registry | undefined;
  /** Reports through OpenTelemetry's metrics API, instead of to a registry. */
  meter?: M;
  /** What is running, such as a version or a commit. Pages name it. */
  deployment?: string | undefined;
  /** Where it is running. Pages name it. */
  region?: string | undefined;
}

export interface MetricsOptions<M extends OptionalMeter = undefined> extends ProcessOptions<M> {
  /** The `server` label: the name that the monitor has for this server. */
  server: string;
}

/** With a meter, there is no registry. */
export type RegistryOf<M> = M extends Meter ? undefined : Registry;

export interface MetricsSink {
  registry: Registry | undefined;
  feed: Feed;
  names: Names;
}

type Side = "server" | "agent";

interface Shared {
  exporter: Exporter;
  sinks: Map<string, MetricsSink>;
}

/** Keyed by the meter, or by the registry's first metric, so that a registry which was cleared starts anew. */
const shared = { server: new WeakMap<object, Shared>(), agent: new WeakMap<object, Shared>() };

/** Wrappers that name the same server, and the same registry or meter, share one sink and its caps. */
export function sharedSink(
  side: Side,
  server: string,
  options: ProcessOptions<OptionalMeter>,
): MetricsSink & { announce(workflow?: string): void } {
  const { meter, registry = meter ? undefined : register, deployment = "", region = "" } = options;
  if (meter && registry) throw new TypeError('mcp-firedrill: give "registry" or "meter", not both');
  for (const [option, value] of Object.entries({ deployment, region })) {
    if (typeof value !== "string" || value.length > LONGEST_VALUE)
      throw new TypeError(`mcp-firedrill: "${option}" must be text of at most ${LONGEST_VALUE} characters`);
  }
  const families = REFERENCE.filter(({ exporter }) => exporter === side);
  const key = (): object => meter ?? registry!.getSingleMetric(families[0]!.name) ?? {};
  if (!shared[side].has(key())) {
    if (meter === createNoopMeter()) process.emitWarning(NO_PROVIDER, "McpFiredrillWarning");
    const exporter = new Exporter(families, meter ? openTelemetryInstruments(meter) : promClientInstruments(registry!));
    shared[side].set(key(), { exporter, sinks: new Map() });
  }
  const { exporter, sinks } = shared[side].get(key())!;
  if (!sinks.has(server))
    sinks.set(server, { registry, feed: exporter.feedFor({ server, environment: "" }), names: new Names() });
  const sink = sinks.get(server)!;
  return {
    ...sink,
    announce: (workflow) =>
      sink.feed.event({ type: "target", exporter: side, instance: "", up: true, deployment, region, workflow }),
  };
}

const NO_PROVIDER = '"meter" records nothing. Set the global MeterProvider before you call getMeter.';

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
