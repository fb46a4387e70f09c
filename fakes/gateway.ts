import { answerNow, type Exchange, type Hop } from "./exchange.js";
import { sseSessionId } from "./mcp/http-sse.js";
import type { Replica } from "./replica.js";
import { textReply } from "./replies.js";

/** Sends a session to its own replica, and everything else to each running one in turn. */
export function createGateway(replicas: Replica[]): Hop {
  const turns = new WeakMap<object, number>();

  function nextOn(rota: object): Replica | undefined {
    for (let tried = 0; tried < replicas.length; tried++) {
      const turn = turns.get(rota) ?? 0;
      turns.set(rota, (turn + 1) % replicas.length);
      if (replicas[turn]!.up) return replicas[turn];
    }
    return undefined;
  }

  function next({ caller, method }: Exchange): Replica | undefined {
    const shared = nextOn(replicas);
    if (caller.actor !== "agent") return shared;
    const isOpening = method === "initialize" || method === "";
    if (isOpening && shared && !turns.has(caller)) turns.set(caller, replicas.indexOf(shared));
    // Evenly paced agents that shared one rota would each keep meeting the same replica.
    return isOpening || method === "tools/call" ? nextOn(caller) : shared;
  }

  return (exchange, respond) => {
    const session = exchange.request.headers["mcp-session-id"] ?? sseSessionId(exchange.request);
    const home =
      session && replicas.find(({ name, up }) => up && session.startsWith(name) && session[name.length] === ".");
    const replica = home || next(exchange);
    if (!replica) return answerNow(respond, textReply(503, "no healthy upstream"));
    return replica.http(exchange, (answer) => respond("cut" in answer ? textReply(502, "bad gateway") : answer));
  };
}
