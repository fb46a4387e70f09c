import { classifyStatus } from "../src/mcp/protocol/outcome.js";
import type { Answer, Cancel, Clock } from "../src/mcp/protocol/wire.js";
import { answerNow, type Hop } from "./exchange.js";
import { latencyAround, type Random } from "./random.js";
import { emptyReply } from "./replies.js";

const OK = emptyReply(200);

/** All that a fake's tool reads of its dependency's answer. */
export function isFailure(answer: Answer): boolean {
  return "cut" in answer || classifyStatus(answer.status, answer.headers) !== "ok";
}

/** Something behind a tool. It serves `capacity` calls at once, and the rest wait their turn. */
export function createDependency(latency: number, capacity: number, clock: Clock, random: Random): Hop {
  const waiting = new Set<() => void>();
  let busy = 0;

  return ({ caller }, respond) => {
    if (latency === 0) return answerNow(respond, OK);
    let stopWork: Cancel | undefined;
    const release = (): void => {
      stopWork = undefined;
      busy -= caller.weight;
      for (const next of waiting) {
        if (busy >= capacity) break;
        next();
      }
    };
    const begin = (): void => {
      waiting.delete(begin);
      busy += caller.weight;
      stopWork = clock.after(latencyAround(latency, random), () => {
        release();
        respond(OK);
      });
    };
    if (busy < capacity) begin();
    else waiting.add(begin);
    return () => {
      waiting.delete(begin);
      if (!stopWork) return;
      stopWork();
      release();
    };
  };
}
