import type { Exchange } from "./exchange.js";
import type { Random } from "./random.js";

/** Which exchanges a fault meets. An absent field leaves none out. */
export interface ExchangeScope {
  tool?: string | undefined;
  method?: string | undefined;
  /** `agents`, `probe`, an agent's name or a probe's vantage. */
  callers?: string | undefined;
  replica?: string | undefined;
  dependency?: string | undefined;
  share?: number | undefined;
  /** It alters no more exchanges than this. */
  times?: number | undefined;
}

export function isInScope({ tool, method, callers, replica, dependency }: ExchangeScope, exchange: Exchange): boolean {
  const { name, actor } = exchange.caller;
  return (
    (tool === undefined || tool === exchange.tool) &&
    (method === undefined || method === exchange.method) &&
    (callers === undefined || callers === name || callers === (actor === "agent" ? "agents" : "probe")) &&
    (replica === undefined || replica === exchange.replica) &&
    (dependency === undefined || dependency === exchange.dependency)
  );
}

/** Picks a share of exchanges evenly rather than by chance, so that 2% is 2% in every window and under every seed. */
export function sampler(share: number, random: Random): (exchange: Exchange) => boolean {
  // Kept apart for each kind of request, or a caller whose requests come in a cycle would always lose the same one.
  const owed = new Map<string, number>();
  return ({ caller, method, tool }) => {
    const kind = `${caller.name} ${method} ${tool}`;
    const due = (owed.get(kind) ?? random()) + share;
    if (owed.size < 10_000 || owed.has(kind)) owed.set(kind, due % 1);
    return due >= 1;
  };
}
