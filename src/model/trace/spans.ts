// Every span that we make starts here, so this is the whole list of what a span can hold:
// never arguments, results, headers, session ids or anyone's error text.

import {
  type Attributes,
  type Context,
  context,
  defaultTextMapGetter,
  defaultTextMapSetter,
  propagation,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  type TextMapPropagator,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import type { OpenSpan, ProbeSpans, SpanConnection } from "../../mcp/probe/tracing.js";
import { readMeta, readToolName } from "../../mcp/protocol/message-fields.js";
import type { Clock, JsonObject, Message } from "../../mcp/protocol/wire.js";
import { errorType, isCallersMistake } from "../metrics/fields.js";

export const TRACER_NAME = "mcp-firedrill";
/** Marks a span that waits for people or models, and so is long without being slow. */
export const WAITS = "firedrill.waits";
const LONGEST_TEXT = 128;

/** Makes spans by OpenTelemetry's conventions for MCP. By default it uses the process's own tracing, if there is any. */
export class Spans implements ProbeSpans {
  constructor(
    private readonly tracer: Tracer = trace.getTracer(TRACER_NAME),
    private readonly propagator: Pick<TextMapPropagator, "inject" | "extract"> = propagation,
    private readonly clock?: Pick<Clock, "now">,
    private readonly subject: Attributes = {},
  ) {}

  /** Spans that name their server and workflow, by which a page's search finds them. */
  about(server: string, workflow?: string): Spans {
    const subject = { "firedrill.server": server, "gen_ai.workflow.name": workflow };
    return new Spans(this.tracer, this.propagator, this.clock, subject);
  }

  /** `meta` belongs in the request's `params._meta`. There is none while nothing traces. */
  client(request: Message, connection: SpanConnection, parent = context.active()): OpenSpan & { meta?: JsonObject } {
    const span = this.#request(SpanKind.CLIENT, request, connection, parent);
    const carrier: Record<string, string> = {};
    this.propagator.inject(span.context, carrier, defaultTextMapSetter);
    // Baggage is free text, and the server may be a stranger's.
    const { traceparent, tracestate } = carrier;
    return traceparent ? { ...span, meta: { traceparent, ...(tracestate && { tracestate }) } } : span;
  }

  server(request: Message, connection: SpanConnection): OpenSpan {
    const { traceparent, tracestate } = readMeta(request) ?? {};
    const carrier = { traceparent, ...(typeof tracestate === "string" && { tracestate }) };
    const parent =
      typeof traceparent === "string"
        ? this.propagator.extract(context.active(), carrier, defaultTextMapGetter)
        : context.active();
    return this.#request(SpanKind.SERVER, request, connection, parent);
  }

  dependency(name: string, parent: Context): OpenSpan {
    return this.#start(name, SpanKind.CLIENT, { "peer.service": name }, parent);
  }

  task(workflow: string, tool: string): OpenSpan {
    const attributes = { "gen_ai.workflow.name": workflow, "gen_ai.tool.name": short(tool) };
    return this.#start(`task ${workflow}`, SpanKind.INTERNAL, attributes, context.active());
  }

  workflow(workflow: string): OpenSpan {
    const attributes = { "gen_ai.operation.name": "invoke_workflow", "gen_ai.workflow.name": workflow };
    return this.#waiting(`invoke_workflow ${workflow}`, attributes);
  }

  approval(workflow: string): OpenSpan {
    return this.#waiting(`approval ${workflow}`, { "gen_ai.workflow.name": workflow });
  }

  #waiting(name: string, attributes: Attributes): OpenSpan {
    return this.#start(name, SpanKind.INTERNAL, { ...attributes, [WAITS]: true }, context.active());
  }

  check(vantage: string): OpenSpan {
    return this.#start("check", SpanKind.INTERNAL, { "firedrill.vantage": short(vantage) }, ROOT_CONTEXT);
  }

  #request(kind: SpanKind, request: Message, { protocol, transport }: SpanConnection, parent: Context): OpenSpan {
    const [method, tool] = [short(request.method), short(readToolName(request))];
    const prompt = method === "prompts/get" ? short(request.params?.name) : undefined;
    const attributes = {
      "mcp.method.name": method,
      "mcp.protocol.version": short(protocol),
      "gen_ai.operation.name": method === "tools/call" ? "execute_tool" : undefined,
      "gen_ai.tool.name": tool,
      "gen_ai.prompt.name": prompt,
      "jsonrpc.request.id": short(request.id),
      "network.transport": transport === "stdio" ? "pipe" : "tcp",
      "network.protocol.name": transport === "stdio" ? undefined : "http",
    };
    const target = tool ?? prompt;
    return this.#start(target ? `${method} ${target}` : `${method}`, kind, attributes, parent);
  }

  #start(name: string, kind: SpanKind, attributes: Attributes, parent: Context): OpenSpan {
    const span = this.tracer.startSpan(
      name,
      { kind, attributes: { ...this.subject, ...attributes }, startTime: this.#now() },
      parent,
    );
    return {
      context: trace.setSpan(parent, span),
      end: (ending, more) => {
        if (!span.isRecording()) return;
        const { outcome, errorCode } = ending;
        span.setAttributes({ ...more, "firedrill.outcome": outcome });
        if (errorCode) span.setAttribute("rpc.response.status_code", String(errorCode));
        if (outcome !== "ok" && !(kind === SpanKind.SERVER && isCallersMistake(ending))) {
          const layer = "peer.service" in attributes ? "dependency" : "client";
          span.setAttribute("error.type", String(errorType({ ...ending, layer }) || outcome));
          span.setStatus({ code: SpanStatusCode.ERROR, message: outcome });
        }
        span.end(this.#now());
      },
    };
  }

  #now(): Date | undefined {
    return this.clock && new Date(this.clock.now());
  }
}

function short(value: unknown): string | undefined {
  return typeof value === "number" || (typeof value === "string" && value !== "")
    ? String(value).slice(0, LONGEST_TEXT)
    : undefined;
}
