// The proxy of a drill, and the ways through it for the drill's own requests.
import type { Server } from "node:http";
import type { ProberOptions } from "../../mcp/probe/prober.js";
import { connectionTo } from "../../mcp/probe/target.js";
import { listenOn } from "../../mcp/protocol/real/listen.js";
import { realSend } from "../../mcp/protocol/real/send.js";
import type { Chaos } from "../proxy/chaos.js";
import { HttpProxy } from "../proxy/http-proxy.js";
import { behindFaults, proxyStdio } from "../proxy/stdio-proxy.js";
import { type DrillOptions, isInFrontOfServer } from "./options.js";

export type Connection = Omit<ProberOptions, "vantage">;

export interface DrillProxy {
  /** Where it listens, unless it is on stdio. */
  origin?: string;
  server?: Server;
  /** Where it listens for the server's requests to a dependency, if it stands before both. */
  dependencyOrigin?: string;
  /** The way to the server that meets the faults. */
  through: Connection;
  /** How many requests others than the drill have sent through it over HTTP. */
  requests(): number;
  /** Whether anyone would lose something if it closed. */
  isUsed(): boolean;
  /** On stdio: the server's process has ended. */
  ended?: Promise<void>;
  close(): Promise<void>;
}

/** For the requests in flight when the proxy closes. Notification streams never end by themselves. */
const DRAIN_MS = 2000;

type ProxyOptions = Pick<
  DrillOptions,
  "target" | "dependency" | "via" | "redactor" | "rewriteHost" | "listen" | "dependencyListen"
>;

export async function openDrillProxy(options: ProxyOptions, chaos: Chaos): Promise<DrillProxy> {
  if (!options.dependency || !isInFrontOfServer(options)) return openOne(options, chaos);
  const behind = await openOne({ ...options, listen: options.dependencyListen! }, chaos);
  const front = await openOne({ ...options, dependency: undefined }, chaos).catch(async (error) => {
    await behind.close();
    throw error;
  });
  return {
    ...front,
    dependencyOrigin: behind.origin!,
    isUsed: () => front.isUsed() || behind.isUsed(),
    close: () => front.close().then(behind.close),
  };
}

async function openOne(options: ProxyOptions, chaos: Chaos): Promise<DrillProxy> {
  const { target, dependency, via, redactor } = options;
  const direct = connectionTo(target, redactor);
  if ("spawn" in direct.endpoint && !dependency) {
    const ended = proxyStdio(target.command!, chaos, process.stdin, process.stdout);
    const endpoint = { spawn: behindFaults(direct.endpoint.spawn, chaos) };
    return { through: { ...direct, endpoint }, requests: () => 0, isUsed: () => false, ended, close: async () => {} };
  }

  const url = dependency ?? target.url!;
  const proxy = new HttpProxy(chaos, { url, isDependency: dependency !== undefined, rewriteHost: options.rewriteHost });
  const origin = await listenOn(proxy.server, options.listen);
  const entry = new URL(origin.replace("//0.0.0.0", "//127.0.0.1").replace("[::]", "[::1]"));
  const proxied = (given: string | undefined): string | undefined => {
    if (given === undefined || new URL(given).origin !== new URL(url).origin) return given;
    return Object.assign(new URL(given), { protocol: entry.protocol, host: entry.host }).href;
  };
  const through = dependency
    ? direct
    : {
        ...direct,
        endpoint: { url: via ?? proxied(url)!, send: realSend },
        headers: via ? direct.headers : { host: new URL(url).host, ...direct.headers },
        health: { live: proxied(direct.health?.live), ready: proxied(direct.health?.ready) },
      };
  return {
    origin,
    server: proxy.server,
    through,
    requests: () => proxy.requests,
    isUsed: () => proxy.requests > 0,
    close: () =>
      new Promise((resolve) => {
        const timer = setTimeout(() => proxy.server.closeAllConnections(), DRAIN_MS);
        proxy.server.close(() => resolve(clearTimeout(timer)));
      }),
  };
}
