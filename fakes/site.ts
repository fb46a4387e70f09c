import type { Clock } from "../src/protocol/wire.js";
import { requireToken } from "./bearer.js";
import { createDependency } from "./dependency.js";
import { Effects } from "./effects.js";
import type { Hop, Wrap } from "./exchange.js";
import { createGateway } from "./gateway.js";
import { Injector } from "./injector.js";
import type { Streams } from "./random.js";
import type { FakeServer } from "./release.js";
import { Replica } from "./replica.js";

/** A running fake: a gateway, its replicas and their dependencies. */
export interface Site {
  server: FakeServer;
  edge: Hop;
  replicas: Replica[];
  injector: Injector;
  effects: Effects;
}

export interface SiteOptions {
  clock: Clock;
  streams: Streams;
  /** What callers must present. Without it, the server is open. */
  token: string | undefined;
  /** Sees each layer from the outside, faults included. */
  tap?: Wrap;
}

export function replicaNames({ replicas }: FakeServer): string[] {
  return Array.from({ length: replicas }, (_, index) => `replica-${index + 1}`);
}

export function buildSite(server: FakeServer, { clock, streams, token, tap = (_, hop) => hop }: SiteOptions): Site {
  const injector = new Injector(clock, (message) =>
    replicas.reduce((reached, { signals }) => reached + signals.emit(message), 0),
  );
  const wrap: Wrap = (layer, hop) => tap(layer, injector.wrap(layer, hop));
  const guard = token === undefined ? undefined : requireToken(token);
  const byName = new Map(
    Object.entries(server.dependencies).map(([name, { latency = server.latency, capacity = Infinity }]) => [
      name,
      createDependency(latency, capacity, clock, streams(`dependency/${name}`)),
    ]),
  );
  const dependencies = wrap("dependency", (exchange, respond) => byName.get(exchange.dependency)!(exchange, respond));
  const effects = new Effects();
  const replicas: Replica[] = replicaNames(server).map(
    (name) => new Replica(name, { server, clock, random: streams(name), dependencies, effects }, wrap, guard),
  );
  return {
    server,
    replicas,
    edge: wrap("edge", createGateway(replicas)),
    injector,
    effects,
  };
}
