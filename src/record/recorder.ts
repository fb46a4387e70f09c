import type { Caller, Exchange, Hop } from "../../fakes/exchange.js";
import { CLIENT_CLOSED, classifyResponse, classifyStatus, type Outcome } from "../mcp/protocol/outcome.js";
import type { Answer, Clock, Message } from "../mcp/protocol/wire.js";
import type { AgentLog } from "../model/agent/task.js";
import type { Event, ExchangeKind, Layer, Recording } from "../model/recording.js";
import type { ExchangeCollector } from "./exchange-collector.js";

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

  constructor(
    private readonly clock: Clock,
    private readonly origin: number,
    private readonly columns: ExchangeCollector,
    private readonly listener?: RecordingListener,
  ) {}

  event(event: Event): void {
    const at = this.clock.now() - this.origin;
    this.#events.push(
      event.type === "check" ? { ...event, startedAt: event.startedAt - this.origin, at } : { ...event, at },
    );
    this.listener?.event(this.#events.at(-1)!);
  }

  tap(layer: Layer, hop: Hop): Hop {
    return (exchange, respond) => {
      const startedAt = this.clock.now();
      const end = this.listener?.started(exchangeKind(layer, exchange, undefined), exchange.caller.weight);
      let isOpen = true;
      const close = (answer: Answer | undefined): void => {
        isOpen = false;
        end?.();
        const message = answer && "status" in answer ? answer.message : undefined;
        this.#add(exchangeKind(layer, exchange, answer), startedAt, sizeOf(message), exchange.caller.weight);
      };
      const cancel = hop(exchange, (answer) => {
        close(answer);
        respond(answer);
      });
      return () => {
        if (!isOpen) return;
        close(undefined);
        cancel();
      };
    };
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
        },
        startedAt,
        bytes,
        caller.weight,
      );
  }

  finish(): Pick<Recording, "exchanges" | "events"> {
    return { exchanges: this.columns.finish(), events: this.#events };
  }

  #add(kind: ExchangeKind, startedAt: number, bytes: number, weight: number): void {
    const now = this.clock.now();
    this.columns.add(kind, startedAt - this.origin, now - this.origin, bytes, weight);
    this.listener?.finished(kind, now - startedAt, bytes, weight);
  }
}

export function exchangeKind(layer: Layer, exchange: Exchange, answer: Answer | undefined): ExchangeKind {
  const { caller, request, method, tool, protocol, replica, dependency } = exchange;
  const reply = answer && "status" in answer ? answer : undefined;
  return {
    layer,
    actor: caller.actor,
    method: layer === "dependency" ? tool : method,
    tool,
    outcome: outcomeAt(layer, exchange, answer),
    verb: request.verb,
    httpStatus: reply?.status ?? (answer ? 0 : CLIENT_CLOSED),
    errorCode: reply?.message?.error?.code ?? (layer === "handler" ? (exchange.inside.errorCode ?? 0) : 0),
    protocol,
    transport: caller.transport,
    replica,
    dependency,
    client: "",
    workflow: "",
  };
}

function outcomeAt(layer: Layer, { inside, method }: Exchange, answer: Answer | undefined): Outcome {
  if (inside.outcome && (layer === "handler" || layer === "dependency")) return inside.outcome;
  if (!answer) return "timeout";
  if ("cut" in answer) return "transport_error";
  const ofStatus = classifyStatus(answer.status, answer.headers);
  return ofStatus === "ok" && layer === "handler" && answer.message
    ? classifyResponse(method, answer.message)
    : ofStatus;
}

const ENVELOPE_BYTES = '{"jsonrpc":"2.0","id":1000,"result":}'.length;
const sizes = new WeakMap<object, number>();

/** A healthy fake sends the same few results again and again, so each is serialised once. */
function sizeOf(message: Message | undefined): number {
  const payload = message?.result ?? message?.error;
  if (typeof payload !== "object" || payload === null) return 0;
  let size = sizes.get(payload);
  if (size === undefined) {
    size = ENVELOPE_BYTES + Buffer.byteLength(JSON.stringify(payload));
    sizes.set(payload, size);
  }
  return size;
}
