import { context } from "@opentelemetry/api";
import { EvidenceRecorder } from "../../mcp/convergence/collect.js";
import type { SpanEnding } from "../../mcp/probe/tracing.js";
import { readToolName, withMeta } from "../../mcp/protocol/message-fields.js";
import { classifyResponse } from "../../mcp/protocol/outcome.js";
import { isModern, LEGACY } from "../../mcp/protocol/versions.js";
import { isObject, type JsonObject, type Message, type Reply } from "../../mcp/protocol/wire.js";
import { classifyResult } from "../../model/agent/outcome.js";
import { mayBeMistake } from "../../model/metrics/fields.js";
import type { ExchangeKind } from "../../model/recording.js";
import type { Spans } from "../../model/trace/spans.js";
import { ClientTap, type RequestAttempt } from "./client-tap.js";
import { currentRun, outcomes } from "./current-run.js";
import { type MetricsSink, withKindDefaults } from "./feed.js";
import { isMistake, type MistakeOptions } from "./mistake.js";
import type { RegistryWatch } from "./registry-watch.js";
import { classifyRejection } from "./rejection.js";
import { type Settled, safely, sizeOf, watching } from "./safely.js";
import type { SdkTransport } from "./transport.js";

/** What the clients of both SDKs have in common. */
export interface MeteredClient {
  connect(transport: SdkTransport, ...rest: unknown[]): Promise<void>;
  request(request: Message, ...rest: unknown[]): Promise<JsonObject>;
  close(): Promise<void>;
  transport?: SdkTransport;
  getServerCapabilities(): unknown;
  getNegotiatedProtocolVersion?(): string | undefined;
}

/** Measures one client's connections and requests. */
export class ClientMeter {
  tap: ClientTap | undefined;
  isConnecting = false;
  /** The audit orders a signal and a listing by their times, so no two moments may be the same millisecond. */
  #lastMoment = 0;
  readonly #clock = { now: (): number => (this.#lastMoment = Math.max(Date.now(), this.#lastMoment + 1)) };

  constructor(
    private readonly sink: MetricsSink,
    private readonly spans: Spans,
    private readonly registry: RegistryWatch,
    private readonly options: MistakeOptions,
  ) {}

  connect(
    client: MeteredClient,
    transport: SdkTransport,
    onListening: () => void,
    open: () => Promise<void>,
  ): Promise<void> {
    const attempt: RequestAttempt = {};
    const startedAt = performance.now();
    const tap = safely(() => new ClientTap(transport, new EvidenceRecorder(this.#clock, LEGACY), onListening));
    if (!tap) return open();
    const previous = this.tap;
    tap.current = attempt;
    this.tap = tap;
    this.isConnecting = true;
    return watching(open(), (settled) => {
      this.isConnecting = false;
      tap.current = undefined;
      // A second `connect` is refused, and the first connection goes on.
      if (client.transport && client.transport !== transport) this.tap = previous;
      if ("value" in settled) {
        // The SDK may have asked on a transport of its own, or in a window where it hides the answer.
        const protocolVersion = client.getNegotiatedProtocolVersion?.();
        tap.recorder.opened({ protocolVersion, capabilities: client.getServerCapabilities() });
        if (tap.transport === "stdio" && !isModern(tap.recorder.protocol)) tap.listen(transport);
      }
      const outcome = "value" in settled ? "ok" : classifyRejection("connect", settled.error, attempt.answer);
      this.#count(tap, { method: "connect", outcome }, startedAt);
    });
  }

  request(request: Message, send: (request: Message) => Promise<JsonObject>): Promise<JsonObject> {
    const { tap } = this;
    const connection = { protocol: tap?.recorder.protocol ?? "", transport: tap?.transport ?? "http" };
    const span = safely(() => this.spans.client(request, connection));
    if (!tap || !span) return send(request);
    const method = request.method!;
    const before = tap.current;
    const attempt = method === "initialize" && before ? before : {};
    const startedAt = performance.now();
    const run = method === "tools/call" ? currentRun.getStore() : undefined;
    const finish = (settled: Settled): void => {
      tap.release(attempt.id);
      const ending = this.#endingOf(request, attempt, settled);
      const handedOver = "value" in settled ? settled.value : settled.error;
      if (isObject(handedOver)) outcomes.set(handedOver, ending.outcome);
      run?.cost.called(sizeOf(replyTo(attempt)?.message));
      if (run && !run.isInTask) run.cost.taskEnded(ending.outcome);
      // The handshake is counted as `connect`.
      if (method !== "initialize")
        this.#count(tap, { ...ending, method, tool: readToolName(request) }, startedAt, Object(handedOver));
      span.end(ending, { "jsonrpc.request.id": attempt.id?.toString() });
    };
    // Both SDKs hand a request to the transport before `request` returns.
    tap.current = attempt;
    try {
      return watching(context.with(span.context, send, undefined, withMeta(request, span.meta)), finish);
    } catch (error) {
      safely(() => finish({ error }));
      throw error;
    } finally {
      tap.current = before;
    }
  }

  #endingOf(request: Message, attempt: RequestAttempt, settled: Settled): SpanEnding {
    const ending = this.#outcomeOf(request, attempt, settled);
    const message = replyTo(attempt)?.message;
    return message && mayBeMistake({ ...ending, method: request.method })
      ? { ...ending, isMistake: isMistake(readToolName(request), message, this.options) }
      : ending;
  }

  #outcomeOf(request: Message, { answer }: RequestAttempt, settled: Settled): SpanEnding {
    const [method, tool] = [request.method!, readToolName(request)];
    const reply = replyTo({ answer });
    const codes = { httpStatus: reply?.status ?? 0, errorCode: reply?.message?.error?.code ?? 0 };
    if ("error" in settled) return { ...codes, outcome: classifyRejection(method, settled.error, answer, tool) };
    const result = settled.value as JsonObject;
    const sent = reply?.message?.result;
    if (method === "tools/list" && sent)
      safely(() => this.registry.page(request.params?.cursor === undefined, sent, result));
    const outcome = classifyResponse(method, { result }, tool);
    if (method !== "tools/call" || outcome !== "ok") return { ...codes, outcome };
    // A request for input, or the handle of a task, is not yet the tool's result.
    if ("task" in result || (result.resultType ?? "complete") !== "complete") return { ...codes, outcome };
    return { ...codes, outcome: classifyResult(result, this.registry.outputSchemaOf(tool)) };
  }

  #count(tap: ClientTap, fields: Partial<ExchangeKind>, startedAt: number, result?: JsonObject): void {
    const { client, transport, recorder } = tap;
    const kind = withKindDefaults({ layer: "client", client, transport, protocol: recorder.protocol, ...fields });
    this.sink.feed.finished(this.sink.names.bounded(kind, result), performance.now() - startedAt, 0);
  }
}

function replyTo({ answer }: RequestAttempt): Reply | undefined {
  return answer && "status" in answer ? answer : undefined;
}
