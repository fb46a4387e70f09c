import { ERROR } from "../../src/mcp/protocol/errors.js";
import type { Answer, Cancel, Clock } from "../../src/mcp/protocol/wire.js";
import { isFailure } from "../dependency.js";
import type { Effects } from "../effects.js";
import { answerNow, type Exchange, type Hop, passedOn } from "../exchange.js";
import { latencyAround, type Random } from "../random.js";
import type { FakeServer } from "../release.js";
import { errorReply, resultReply, textResult, toolError } from "../replies.js";
import { refuseParamMismatch } from "./headers.js";
import { reportsBadArgumentsInResult } from "./revision.js";
import type { ServedRelease } from "./served-release.js";

const DEPENDENCY_TIMEOUT = 5000;

/** What a replica's handlers work with. */
export interface HandlerContext {
  server: FakeServer;
  clock: Clock;
  random: Random;
  dependencies: Hop;
  effects: Effects;
}

export function callTool(
  { server, clock, random, dependencies, effects }: HandlerContext,
  served: ServedRelease,
  exchange: Exchange,
  respond: (answer: Answer) => void,
): Cancel {
  const call = served.calls.get(exchange.tool);
  if (!call) return answerNow(respond, refuse(exchange, `Unknown tool: ${exchange.tool}`));
  const { definition, dependency, source, purpose } = call.tool;
  const mismatch =
    call.hasHeaderParams &&
    exchange.caller.transport === "http" &&
    refuseParamMismatch(exchange, definition.inputSchema);
  if (mismatch) return answerNow(respond, mismatch);
  const args = exchange.request.message?.params?.arguments ?? {};
  const violation = call.violationIn(args);
  if (violation) {
    exchange.inside.errorCode = ERROR.invalidParams;
    const text = `Invalid arguments: ${violation}`;
    const isResult = reportsBadArgumentsInResult(exchange.protocol);
    return answerNow(respond, isResult ? fail(exchange, served, text) : refuse(exchange, text));
  }

  if (source.read_back) effects.leave(exchange.caller.name, purpose);
  const success = resultReply(
    exchange,
    source.echoes ? served.complete(textResult(JSON.stringify(args))) : call.result,
  );
  if (dependency === undefined) {
    if (server.latency === 0) return answerNow(respond, success);
    return clock.after(latencyAround(server.latency, random), () => respond(success));
  }

  const giveUp = (text: string): Answer => {
    exchange.inside.isRaised = server.dependencyErrors === "raised";
    return fail(exchange, served, text);
  };
  let stopWaiting: Cancel | undefined;
  let answered = false;
  const abandon = dependencies(passedOn(exchange, { dependency }), (answer) => {
    answered = true;
    stopWaiting?.();
    respond(isFailure(answer) ? giveUp(`${dependency} failed`) : success);
  });
  const timeout = server.dependencyTimeout ?? server.dependencies[dependency]?.timeout ?? DEPENDENCY_TIMEOUT;
  if (!answered && timeout !== "none") {
    // A real call that times out takes a little longer than its timeout, and so lands in the bucket above it.
    stopWaiting = clock.after(timeout + 1, () => {
      exchange.inside.outcome = "dependency_timeout";
      abandon();
      respond(giveUp(`${dependency} did not answer in time`));
    });
  }
  return () => {
    stopWaiting?.();
    abandon();
  };
}

function refuse(exchange: Exchange, message: string): Answer {
  return errorReply(exchange, 200, { code: ERROR.invalidParams, message });
}

function fail(exchange: Exchange, served: ServedRelease, text: string): Answer {
  return resultReply(exchange, served.complete(toolError(text)));
}
