import { answerNow, type Hop } from "./exchange.js";
import { sseSessionOf } from "./mcp/http-sse.js";
import type { Replica } from "./replica.js";
import { textReply } from "./replies.js";

/** Sends a session to its own replica, and everything else to each running one in turn. */
export function createGateway(replicas: Replica[]): Hop {
  let turn = 0;

  function next(): Replica | undefined {
    for (let tried = 0; tried < replicas.length; tried++) {
      const replica = replicas[turn++ % replicas.length]!;
      if (replica.up) return replica;
    }
    return undefined;
  }

  return (exchange, respond) => {
    const session = exchange.request.headers["mcp-session-id"] ?? sseSessionOf(exchange.request);
    const home =
      session && replicas.find(({ name, up }) => up && session.startsWith(name) && session[name.length] === ".");
    const replica = home || next();
    if (!replica) return answerNow(respond, textReply(503, "no healthy upstream"));
    return replica.http(exchange, (answer) => respond("cut" in answer ? textReply(502, "bad gateway") : answer));
  };
}
