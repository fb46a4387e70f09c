import { answerNow, type Caller, type Exchange, type Hop } from "./exchange.js";
import { sseSessionId } from "./mcp/http-sse.js";
import type { Replica } from "./replica.js";
import { textReply } from "./replies.js";

interface Rota {
  turn: number;
}

/** Sends a session to its own replica, and everything else to each running one in turn. */
export function createGateway(replicas: Replica[]): Hop {
  const ofAll: Rota = { turn: 0 };
  const ofCallers = new WeakMap<Caller, Rota>();

  function nextOn(rota: Rota): Replica | undefined {
    for (let tried = 0; tried < replicas.length; tried++) {
      const replica = replicas[rota.turn]!;
      rota.turn = (rota.turn + 1) % replicas.length;
      if (replica.up) return replica;
    }
    return undefined;
  }

  function next({ caller, method }: Exchange): Replica | undefined {
    const shared = nextOn(ofAll);
    const isOpening = method === "initialize" || method === "";
    if (caller.actor !== "agent" || !(isOpening || method === "tools/call")) return shared;
    // Evenly paced agents that shared one rota would each keep meeting the same replica.
    let own = ofCallers.get(caller);
    if (!own) {
      own = { turn: isOpening && shared ? replicas.indexOf(shared) : 0 };
      ofCallers.set(caller, own);
    }
    return nextOn(own);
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
