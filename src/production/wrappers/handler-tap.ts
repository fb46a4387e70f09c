import { PROBE_NAME } from "../../mcp/probe/check.js";
import type { OpenSpan } from "../../mcp/probe/tracing.js";
import { readClientInfo, readProtocolVersion, readToolName } from "../../mcp/protocol/message-fields.js";
import { classifyResponse, type Outcome } from "../../mcp/protocol/outcome.js";
import type { Message } from "../../mcp/protocol/wire.js";
import { mayBeMistake } from "../../model/metrics/fields.js";
import type { ExchangeKind } from "../../model/recording.js";
import type { Spans } from "../../model/trace/spans.js";
import { type MetricsSink, withKindDefaults } from "./feed.js";
import { isMistake, type MistakeOptions } from "./mistake.js";
import { safely, sizeOf } from "./safely.js";
import { CANCELLED, type Extra, isResponse, type SdkTransport } from "./transport.js";

/** A request that a handler has taken and not yet answered. */
export interface PendingRequest {
  kind: ExchangeKind;
  span: OpenSpan;
  /** What the handler knows of a failure and its caller doesn't. */
  cause?: Outcome | undefined;
  /** A dependency failed it, so no hook and no error code can blame its caller. */
  hasFailedDependency?: boolean;
  startedAt: number;
  leave(): void;
}

export function identifyActor(name: unknown): ExchangeKind["actor"] {
  return typeof name === "string" && name.startsWith(PROBE_NAME) ? "probe" : "agent";
}

/** Measures the requests that pass between one transport and a server's handlers. */
export class HandlerTap {
  readonly #open = new Map<unknown, PendingRequest>();
  /** What a handshake said, which later requests on stdio don't repeat. */
  #protocol = "";
  #client: unknown;

  constructor(
    private readonly sink: MetricsSink,
    private readonly spans: Spans,
    private readonly options: MistakeOptions,
  ) {}

  /** `enter` runs the SDK's dispatch of a request. */
  attach(transport: SdkTransport, enter: (handling: PendingRequest, dispatch: () => void) => void): void {
    const { start, send } = transport;
    // The SDK sets its callbacks just before it starts the transport.
    transport.start = () => {
      const { onmessage, onclose } = transport;
      transport.onmessage = (message, extra) => {
        const handling = safely(() => this.#received(message, extra));
        if (handling) enter(handling, () => onmessage?.(message, extra));
        else onmessage?.(message, extra);
      };
      transport.onclose = () => {
        for (const id of this.#open.keys()) safely(() => this.#finish(id));
        onclose?.();
      };
      return start.call(transport);
    };
    transport.send = (message, options) => {
      safely(() => isResponse(message) && this.#finish(message.id, message));
      return send.call(transport, message, options);
    };
  }

  #received(message: Message, extra: Extra | undefined): PendingRequest | undefined {
    const { id, method, params } = message;
    if (method === CANCELLED) this.#finish(params?.requestId);
    if (method === undefined || id === undefined) return undefined;
    // Of two open requests with one id, only one can be told its answer.
    this.#finish(id);
    const header = (name: string): unknown => extra?.request?.headers.get(name) ?? extra?.requestInfo?.headers[name];
    const info = readClientInfo(message);
    if (info) this.#client = info.name;
    const kind = withKindDefaults({
      layer: "handler",
      actor: identifyActor(this.#client) === "probe" ? "probe" : identifyActor(header("user-agent")),
      method,
      tool: readToolName(message),
      protocol: readProtocolVersion(message, header("mcp-protocol-version")) || this.#protocol,
      transport: extra?.request || extra?.requestInfo ? "http" : "stdio",
    });
    const span = this.spans.server(message, kind);
    const { feed, names } = this.sink;
    const leave = feed.started({ ...kind, method: names.methods.labelOf(method), tool: "", protocol: "" });
    const handling = { kind, span, leave, startedAt: performance.now() };
    this.#open.set(id, handling);
    return handling;
  }

  /** Without a response, the caller gave up. */
  #finish(id: unknown, response?: Message): void {
    const handling = this.#open.get(id);
    if (!handling) return;
    this.#open.delete(id);
    const { kind, span, cause, hasFailedDependency, startedAt, leave } = handling;
    const took = performance.now() - startedAt;
    leave();
    const agreed = kind.method === "initialize" ? response?.result?.protocolVersion : undefined;
    if (typeof agreed === "string") this.#protocol = agreed;
    const seen = response ? classifyResponse(kind.method, response, kind.tool) : "timeout";
    const outcome = response && seen !== "ok" ? (cause ?? seen) : seen;
    const ended = { ...kind, outcome, errorCode: response?.error?.code ?? 0 };
    if (response && mayBeMistake(ended))
      ended.isMistake = !hasFailedDependency && isMistake(kind.tool, response, this.options);
    this.sink.feed.finished(this.sink.names.bounded(ended, response?.result), took, sizeOf(response));
    span.end(ended);
  }
}
