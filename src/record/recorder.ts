import type { Caller, Exchange, Hop } from "../../fakes/exchange.js";
import { MCP_PATH } from "../../fakes/exchange.js";
import { CLIENT_CLOSED, classifyResponse, classifyStatus, type Outcome } from "../mcp/protocol/outcome.js";
import { type Answer, type Body, type Clock, type Reply, replyOf } from "../mcp/protocol/wire.js";
import type { AgentLog } from "../model/agent/task.js";
import type { Event, ExchangeKind, Layer, Recording } from "../model/recording.js";
import type { ExchangeCollector } from "./exchange-collector.js";
import { responseSize } from "./response-size.js";

/** Hears what is written down, as it happens. Its times are the recording's. */
export interface RecordingListener {
  event(event: Recording["events"][number]): void;
  /** Of the server's layers only. How the exchange will end isn't known yet. The result is called when it does. */
  started(kind: ExchangeKind, weight: number): () => void;
  finished(kind: ExchangeKind, milliseconds: number, responseBytes: number, weight: number): void;
}

/** Writes down what each layer sees, with times counted from `origin`. */
export class Recorder {
  readonly #events: Recording["events"] = [];
  /** Handlers that have outlived their callers, and open streams: each writes its row if the recording ends first. */
  readonly #unfinished = new Set<() => void>();

  constructor(
    private readonly clock: Clock,
    private readonly origin: number,
    private readonly columns: ExchangeCollector,
    private readonly listener?: RecordingListener,
  ) {}

  event(event: Event): void {
    const at = this.clock.now() - this.origin;
    // In Node 20, a key that is added after a spread gives each object a shape of its own, which slows all its readers.
    const timed = { at, ...event };
    if (timed.type === "check") timed.startedAt -= this.origin;
    this.#events.push(timed);
    this.listener?.event(this.#events.at(-1)!);
  }

  tap(layer: Layer, hop: Hop): Hop {
    return (exchange, respond) => {
      if (exchange.caller.isUnrecorded) return hop(exchange, respond);
      if (layer === "http") exchange.inside.isForwarded = true;
      const { weight } = exchange.caller;
      const startedAt = this.clock.now();
      const end = this.listener?.started(exchangeKind(layer, exchange, undefined), weight);
      let isOpen = true;
      let finishLate: ((answer: Answer) => void) | undefined;
      const cancel = hop(exchange, (answer) => {
        if (finishLate) return finishLate(answer);
        const isStream = (layer === "http" || layer === "edge") && opensStream(exchange, answer);
        isOpen = false;
        end?.();
        this.#add(
          exchangeKind(layer, exchange, answer, isStream ? "head" : undefined),
          startedAt,
          sizeOf(answer),
          weight,
        );
        respond(isStream ? this.#watched(layer, exchange, answer as Reply, startedAt) : answer);
      });
      return () => {
        if (!isOpen) return;
        isOpen = false;
        end?.();
        this.#add(
          exchangeKind(layer, exchange, undefined, layer === "dependency" ? undefined : "hang_up"),
          startedAt,
          0,
          weight,
        );
        // Nothing tells a tool's code that its caller has gone.
        if (layer === "handler") finishLate = this.#goOn(layer, exchange, startedAt);
        else cancel();
      };
    };
  }

  /** Gives the function that writes an exchange's second row. A stream has its status from its `head`, however it ends. */
  #goOn(layer: Layer, exchange: Exchange, startedAt: number, head?: Reply): (answer?: Answer) => void {
    const { weight } = exchange.caller;
    const ending = head ? "close" : "late";
    const end = this.listener?.started(exchangeKind(layer, exchange, undefined, ending), weight);
    const finish = (answer: Answer | undefined = head): void => {
      if (!this.#unfinished.delete(finish)) return;
      end?.();
      this.#add(exchangeKind(layer, exchange, answer, ending), startedAt, sizeOf(answer), weight);
    };
    this.#unfinished.add(finish);
    return finish;
  }

  #watched(layer: Layer, exchange: Exchange, reply: Reply, startedAt: number): Reply {
    const body: Body = (sink) => {
      const finish = this.#goOn(layer, exchange, startedAt, reply);
      const cancel = reply.body!({
        data: (chunk) => sink.data(chunk),
        end: () => {
          finish();
          sink.end();
        },
        fail: (cause) => {
          finish();
          sink.fail(cause);
        },
      });
      return () => {
        finish();
        cancel();
      };
    };
    return replyOf(reply.status, reply.headers, reply.message, body);
  }

  agentLogFor(caller: Caller, protocol: string): AgentLog {
    const { actor, transport, name, client, workflow } = caller;
    return ({ layer, method, tool, outcome, httpStatus, errorCode, startedAt, bytes }) =>
      this.#add(
        {
          layer,
          actor,
          method,
          tool,
          outcome,
          verb: "POST",
          httpStatus: transport === "http" ? httpStatus : 0,
          errorCode,
          protocol,
          transport,
          replica: name,
          dependency: "",
          client,
          workflow,
          ending: undefined,
          isCancelled: false,
          isReturned: false,
          isOwnAnswer: false,
        },
        startedAt,
        bytes,
        caller.weight,
      );
  }

  finish(): Pick<Recording, "exchanges" | "events"> {
    for (const finish of this.#unfinished) finish();
    return { exchanges: this.columns.finish(), events: this.#events };
  }

  #add(kind: ExchangeKind, startedAt: number, bytes: number, weight: number): void {
    const now = this.clock.now();
    this.columns.add(kind, startedAt - this.origin, now - this.origin, bytes, weight);
    this.listener?.finished(kind, now - startedAt, bytes, weight);
  }
}

export function exchangeKind(
  layer: Layer,
  exchange: Exchange,
  sent: Answer | undefined,
  ending?: ExchangeKind["ending"],
): ExchangeKind {
  const { caller, request, method, tool, protocol, replica, dependency, inside } = exchange;
  const answer = sent && layer === "handler" && caller.transport === "http" ? asHandlerSees(sent) : sent;
  const reply = answer && "status" in answer ? answer : undefined;
  const outcome = outcomeAt(layer, exchange, answer);
  // The SDK's own refusals may be `isError` results too, and no tool has returned those.
  const isOfTool = layer === "handler" && outcome !== "unknown_tool" && !inside.errorCode;
  return {
    layer,
    actor: caller.actor,
    method: layer === "dependency" ? tool : method,
    tool,
    outcome,
    verb: request.verb,
    httpStatus: reply?.status ?? (answer ? 0 : CLIENT_CLOSED),
    errorCode: reply?.message?.error?.code ?? (layer === "handler" ? (inside.errorCode ?? 0) : 0),
    protocol,
    transport: caller.transport,
    replica,
    dependency,
    client: "",
    workflow: "",
    ending,
    isCancelled: inside.isCancelled === true && ending !== "close",
    isReturned: isOfTool && !inside.isRaised && reply?.message?.result?.isError === true,
    isOwnAnswer: layer === "edge" && answer !== undefined && !inside.isForwarded,
  };
}

/** A handler knows only the JSON-RPC message. What becomes of the status or the connection is no failure of its own. */
function asHandlerSees(answer: Answer): Reply {
  if ("cut" in answer) return replyOf(200, {});
  return answer.status === 200 || answer.message?.error
    ? answer
    : replyOf(200, answer.headers, answer.message, answer.body);
}

function opensStream({ request, method, path }: Exchange, answer: Answer): boolean {
  const isListening = request.verb === "GET" || method === "subscriptions/listen";
  return (
    isListening &&
    path === MCP_PATH &&
    "status" in answer &&
    answer.headers["content-type"] === "text/event-stream" &&
    !!answer.body
  );
}

function outcomeAt(layer: Layer, { inside, method }: Exchange, answer: Answer | undefined): Outcome {
  if (inside.outcome && (layer === "handler" || layer === "dependency")) return inside.outcome;
  if (!answer) return "timeout";
  if ("cut" in answer) return "transport_error";
  return layer === "handler" && answer.message
    ? classifyResponse(method, answer.message)
    : classifyStatus(answer.status, answer.headers);
}

function sizeOf(answer: Answer | undefined): number {
  return responseSize(answer && "status" in answer ? answer.message : undefined);
}
