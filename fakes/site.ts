import type { Clock } from "../src/mcp/protocol/wire.js";
import { acceptOnly, requireToken } from "./bearer.js";
import { createDependency, isFailure } from "./dependency.js";
import { Effects } from "./effects.js";
import { answerNow, type Hop, type Wrap } from "./exchange.js";
import { createGateway } from "./gateway.js";
import { Injector } from "./injector.js";
import { AuthorizationServer } from "./oauth/authorization-server.js";
import { isAuthPath } from "./oauth/places.js";
import { verifyJwts } from "./oauth/verifier.js";
import type { Streams } from "./random.js";
import type { FakeServer } from "./release.js";
import { Replica } from "./replica.js";

/** A running fake: a gateway, its replicas and their dependencies. */
export interface Site {
  server: FakeServer;
  edge: Hop;
  replicas: Replica[];
  injector: Injector;
  authorizationServer: AuthorizationServer | undefined;
  effects: Effects;
}

export interface SiteOptions {
  clock: Clock;
  streams: Streams;
  /** What callers must present. Without it or `oauth`, the server is open. */
  token: string | undefined;
  oauth: { lifetime: number } | undefined;
  /** Sees each layer from the outside, faults included. */
  tap?: Wrap;
}

export function replicaNames({ replicas }: FakeServer): string[] {
  return Array.from({ length: replicas }, (_, index) => `replica-${index + 1}`);
}

export function buildSite(
  server: FakeServer,
  { clock, streams, token, oauth, tap = (_, hop) => hop }: SiteOptions,
): Site {
  const injector = new Injector(clock, (message) =>
    replicas.reduce((reached, { signals }) => reached + signals.emit(message), 0),
  );
  const wrap: Wrap = (layer, hop) => tap(layer, injector.wrap(layer, hop));
  const authorizationServer = oauth && new AuthorizationServer(oauth.lifetime, clock, streams("authorization-server"));
  // It is another service, so faults meet its traffic and the server's metrics don't.
  const auth = injector.wrap("dependency", (exchange, respond) =>
    answerNow(respond, authorizationServer!.replyTo(exchange)),
  );
  const verifier = oauth ? verifyJwts(auth, clock) : token !== undefined && acceptOnly(token);
  const guard = verifier ? requireToken(verifier) : undefined;
  const byName = new Map(
    Object.entries(server.dependencies).map(([name, { latency = server.latency, capacity = Infinity }]) => [
      name,
      createDependency(latency, capacity, clock, streams(`dependency/${name}`)),
    ]),
  );
  const dependencies = tap(
    "dependency",
    injector.wrap("dependency", (exchange, respond) => byName.get(exchange.dependency)!(exchange, respond), isFailure),
  );
  const effects = new Effects();
  const replicas: Replica[] = replicaNames(server).map(
    (name) => new Replica(name, { server, clock, random: streams(name), dependencies, effects }, wrap, guard),
  );
  const gateway = wrap("edge", createGateway(replicas));
  return {
    server,
    replicas,
    edge: oauth ? (exchange, respond) => (isAuthPath(exchange.path) ? auth : gateway)(exchange, respond) : gateway,
    authorizationServer,
    injector,
    effects,
  };
}
