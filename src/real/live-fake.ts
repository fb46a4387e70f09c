import { createExchange, MCP_PATH, outsideCaller } from "../../fakes/exchange.js";
import { seededStreams } from "../../fakes/random.js";
import { buildSite, type Site } from "../../fakes/site.js";
import { applyChange, playFault } from "../../fakes/timeline.js";
import { realClock } from "../mcp/protocol/real/clock.js";
import type { Cancel, Clock, Send } from "../mcp/protocol/wire.js";
import type { Setup } from "../setup/scenario/setup.js";

export interface LiveFake {
  site: Site;
  /** Its HTTP front. */
  send: Send;
  /** How many exchanges each of its faults has altered. */
  touched(): number[];
  stop(): void;
}

/** A scenario's fake on the real clock, or another, with its faults and the server's changes counted from now. */
export function startLiveFake({ world, faults, changes }: Setup, clock: Clock = realClock): LiveFake {
  const streams = seededStreams(world.seed);
  const site = buildSite(world.server, { clock, streams, token: world.token, oauth: world.oauth });
  const { injector } = site;
  const origin = clock.now();
  const played = faults.map((fault) => playFault(fault, injector, clock, origin, streams));
  const timers: Cancel[] = [
    ...played.map(({ stop }) => stop),
    ...changes.flatMap((change) =>
      "replicas" in change ? clock.after(change.at, () => applyChange(change, site)) : [],
    ),
  ];
  const entry = injector.wrap("client", site.edge);
  const caller = outsideCaller("http");
  return {
    site,
    send: (request, respond) => entry(createExchange(request, caller, pathOf(request.url)), respond),
    touched: () => played.map(({ touched }) => touched()),
    stop: () => {
      for (const cancel of timers) cancel();
    },
  };
}

/** A request from a socket has no origin in its URL. */
function pathOf(url: string): string {
  return url === MCP_PATH ? url : url.replace(/^https?:\/\/[^/]+|\?.*/gs, "");
}
