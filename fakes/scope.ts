import type { Caller, Exchange } from "./exchange.js";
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

export function meetsCaller({ callers }: ExchangeScope, { name, actor }: Caller): boolean {
  return callers === undefined || callers === name || callers === (actor === "agent" ? "agents" : "probe");
}

export function isInScope(scope: ExchangeScope, exchange: Exchange): boolean {
  const { tool, method, replica, dependency } = scope;
  return (
    (tool === undefined || tool === exchange.tool) &&
    (method === undefined || method === exchange.method) &&
    meetsCaller(scope, exchange.caller) &&
    (replica === undefined || replica === exchange.replica) &&
    (dependency === undefined || dependency === exchange.dependency)
  );
}

/** Picks a share of exchanges evenly rather than by chance, so that 2% is 2% in every window and under every seed. */
export function sampler(share: number, random: Random): (exchange: Exchange) => boolean {
  // The whole decides when one is due. Kinds that each kept their own time would now and then fall due together.
  const owedInAll = new Map<string, number>();
  // It goes to a kind that is behind, or a caller whose requests come in a cycle would always lose the same one.
  const owedByKind = new Map<string, number>();
  return ({ caller, method, tool, replica }) => {
    const whole = `${caller.actor} ${caller.weight} ${method}`;
    const kind = `${whole} ${caller.name} ${tool} ${replica}`;
    const inAll = (owedInAll.get(whole) ?? random()) + share;
    const byKind = (owedByKind.get(kind) ?? 0) + share;
    const isChosen = inAll >= 1 && byKind > 0;
    remember(owedInAll, whole, inAll - Number(isChosen));
    remember(owedByKind, kind, byKind - Number(isChosen));
    return isChosen;
  };
}

/** Before a real server, callers choose the keys. */
function remember(owed: Map<string, number>, key: string, amount: number): void {
  if (owed.size < 10_000 || owed.has(key)) owed.set(key, amount);
}
