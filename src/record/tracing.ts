import type { Context } from "@opentelemetry/api";
import { type Caller, type Exchange, type Hop, passedOn, type Wrap } from "../../fakes/exchange.js";
import type { Random } from "../../fakes/random.js";
import { SECOND } from "../base/duration.js";
import type { Manifest } from "../mcp/catalog/manifest.js";
import type { ProbeResult } from "../mcp/probe/prober.js";
import { toObservationRecord } from "../mcp/probe/record.js";
import { Redactor } from "../mcp/probe/redact.js";
import type { OpenSpan } from "../mcp/probe/tracing.js";
import { readMeta, withMeta } from "../mcp/protocol/message-fields.js";
import type { Answer, Clock, Message } from "../mcp/protocol/wire.js";
import type { Layer, Traced } from "../model/recording.js";
import { recordedSpans } from "../model/trace/recorded.js";
import type { Spans } from "../model/trace/spans.js";
import type { SecretLocation, Secrets } from "../setup/scenario/plan.js";
import { withArgument, withErrorText, withoutArgument, withoutResult, withResult } from "./plant.js";
import { exchangeKind } from "./recorder.js";

/** Each caller has at most one call traced this often. That is every call of an SDK client, and a sample of the load. */
const TRACE_A_CALL_EVERY = 30 * SECOND;

/** Traces a scenario that has secrets, plants them in what it traces, and keeps the spans and the monitor's log. */
export class ScenarioTracing {
  readonly spans: Spans;
  readonly #traced: Traced = { spans: [], log: [], planted: [] };
  readonly #log = new Set<string>();
  readonly #due = new WeakMap<Caller, number>();
  readonly #handling = new WeakMap<Exchange["inside"], Context>();
  readonly #manifests = new WeakMap<Manifest, Manifest>();

  constructor(
    private readonly secrets: Secrets,
    private readonly clock: Clock,
    origin: number,
    random: Random,
  ) {
    this.spans = recordedSpans(clock, random, (span) =>
      this.#traced.spans.push({ ...span, start: span.start - origin, end: span.end - origin }),
    );
  }

  readonly tap: Wrap = (layer, hop) => {
    if (layer === "client") return this.#client(hop);
    if (layer === "handler") {
      // A pipe has no client layer, so there an agent's span starts where its request arrives.
      const handler = this.#handler(hop);
      const fromPipe = this.#client(handler);
      return (exchange, respond) => (exchange.caller.transport === "stdio" ? fromPipe : handler)(exchange, respond);
    }
    if (layer !== "dependency") return hop;
    return (exchange, respond) => {
      const parent = this.#handling.get(exchange.inside);
      const traced = parent ? spanning(layer, this.spans.dependency(exchange.dependency, parent), hop) : hop;
      return traced(exchange, respond);
    };
  };

  /** The probe is given the secret argument itself, so that all its code handles it. */
  forProbe(manifest: Manifest): Manifest {
    const { synthetic } = manifest;
    const secret = this.secrets.arguments;
    if (!synthetic || !secret) return manifest;
    if (!this.#manifests.has(manifest))
      this.#manifests.set(manifest, {
        ...manifest,
        synthetic: { ...synthetic, arguments: withArgument(synthetic.arguments, secret) },
      });
    return this.#manifests.get(manifest)!;
  }

  /** Keeps what `monitor` would log of a check. Like it, it knows its token and no other secret. */
  log(probed: ProbeResult): void {
    const redactor = new Redactor();
    redactor.add(this.secrets.token);
    const { time: _, ...record } = toObservationRecord(probed, {}, redactor);
    this.#log.add(JSON.stringify(record));
  }

  finish(): Traced {
    return { ...this.#traced, log: [...this.#log] };
  }

  #client(hop: Hop): Hop {
    const planting = this.#planting(hop, "errors");
    return (exchange, respond) => {
      const { caller, request, method, protocol } = exchange;
      const { token, arguments: argument, results } = this.secrets;
      if (token && request.headers.authorization?.includes(token)) this.#note("token");
      // The probe makes its own spans.
      if (caller.actor === "probe") return planting(exchange, respond);
      let message = request.message;
      if (message?.id === undefined || !method) return hop(exchange, respond);
      if (method === "tools/call") {
        if (this.clock.now() < (this.#due.get(caller) ?? 0)) return hop(exchange, respond);
        this.#due.set(caller, this.clock.now() + TRACE_A_CALL_EVERY);
        if (argument)
          message = {
            ...message,
            params: { ...message.params, arguments: withArgument(message.params?.arguments, argument) },
          };
      }
      const span = this.spans.client(message, { protocol, transport: caller.transport });
      return spanning(
        "client",
        span,
        planting,
      )(carrying(exchange, withMeta(message, span.meta)), (answer) =>
        respond(results ? withoutResult(answer, results) : answer),
      );
    };
  }

  #handler(hop: Hop): Hop {
    const planting = this.#planting(this.#planting(hop, "results"), "errors");
    return (exchange, respond) => {
      const { request, protocol, caller, inside } = exchange;
      const { message } = request;
      if (!message || !readMeta(message)?.traceparent) return hop(exchange, respond);
      const span = this.spans.server(message, { protocol, transport: caller.transport });
      this.#handling.set(inside, span.context);
      const plain = withoutArgument(message);
      if (plain !== message) this.#note("arguments");
      return spanning("handler", span, planting)(carrying(exchange, plain), respond);
    };
  }

  #planting(hop: Hop, carrier: "results" | "errors"): Hop {
    const secret = this.secrets[carrier];
    if (!secret) return hop;
    return (exchange, respond) =>
      hop(exchange, (answer) => {
        const planted = (carrier === "results" ? withResult : withErrorText)(answer, secret);
        // The probe asks for some refusals on purpose, and they don't show that a real failure was tried.
        if (planted !== answer && exchange.caller.actor === "agent") this.#note(carrier);
        respond(planted);
      });
  }

  #note(carrier: SecretLocation): void {
    if (!this.#traced.planted.includes(carrier)) this.#traced.planted.push(carrier);
  }
}

function carrying(exchange: Exchange, message: Message): Exchange {
  return passedOn(exchange, { request: { ...exchange.request, message } });
}

/** Ends a span with the exchange. */
function spanning(layer: Layer, span: OpenSpan, hop: Hop): Hop {
  return (exchange, respond) => {
    // A client that reads the message sees what the handler does, but for the handler's own knowledge.
    const end = (answer?: Answer): void =>
      span.end(
        layer === "client"
          ? exchangeKind("handler", { ...exchange, inside: {} }, answer)
          : exchangeKind(layer, exchange, answer),
      );
    const cancel = hop(exchange, (answer) => {
      end(answer);
      respond(answer);
    });
    return () => {
      end();
      cancel();
    };
  };
}
