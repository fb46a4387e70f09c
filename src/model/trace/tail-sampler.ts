import { type Context, SpanStatusCode } from "@opentelemetry/api";
import type { ReadableSpan, Span, SpanProcessor } from "@opentelemetry/sdk-trace-base";
import { WAITS } from "./spans.js";

export interface TailSamplerOptions {
  /** A span that takes this many milliseconds is slow. Default 1000. */
  slowMs?: number;
  /** The share of the other traces that is kept, from 0 to 1. Default 0.05. */
  ratio?: number;
  /** The most spans that wait for their trace's fate, and the most traces that are followed. Default 10,000. */
  capacity?: number;
}

interface Trace {
  open: number;
  isKept: boolean;
  held: ReadableSpan[];
}

/**
 * Passes on every trace that has a failed or a slow span, and a share of the rest. The share goes by the trace's id,
 * so processes with the same ratio keep the same traces.
 */
export class TailSampler implements SpanProcessor {
  readonly #options: Required<TailSamplerOptions>;
  /** The oldest first. */
  readonly #traces = new Map<string, Trace>();
  #held = 0;

  constructor(
    private readonly next: SpanProcessor,
    { slowMs = 1000, ratio = 0.05, capacity = 10_000 }: TailSamplerOptions = {},
  ) {
    if (!(ratio >= 0 && ratio <= 1)) throw new RangeError(`ratio must be from 0 to 1, not ${ratio}`);
    if (!(slowMs >= 0)) throw new RangeError(`slowMs must be 0 or more, not ${slowMs}`);
    if (!(capacity >= 1)) throw new RangeError(`capacity must be 1 or more, not ${capacity}`);
    this.#options = { slowMs, ratio, capacity };
  }

  onStart(span: Span, parent: Context): void {
    this.#traceOf(span).open++;
    this.#makeRoom();
    this.next.onStart(span, parent);
  }

  onEnding(span: Span): void {
    this.next.onEnding?.(span);
  }

  onEnd(span: ReadableSpan): void {
    const trace = this.#traceOf(span);
    const [seconds, nanoseconds] = span.duration;
    const isSlow = !span.attributes[WAITS] && seconds * 1e3 + nanoseconds / 1e6 >= this.#options.slowMs;
    trace.isKept ||= isSlow || span.status.code === SpanStatusCode.ERROR;
    trace.open--;
    trace.held.push(span);
    this.#held++;
    if (trace.isKept) {
      // It stays known, so that a span which starts later joins it.
      this.#held -= trace.held.length;
      for (const held of trace.held.splice(0)) this.next.onEnd(held);
    } else if (trace.open <= 0) this.#forget(span.spanContext().traceId, trace);
    this.#makeRoom();
  }

  forceFlush(): Promise<void> {
    return this.next.forceFlush();
  }

  shutdown(): Promise<void> {
    return this.next.shutdown();
  }

  #traceOf(span: ReadableSpan): Trace {
    const { traceId } = span.spanContext();
    let trace = this.#traces.get(traceId);
    if (!trace) {
      trace = { open: 0, isKept: Number.parseInt(traceId.slice(-8), 16) / 2 ** 32 < this.#options.ratio, held: [] };
      this.#traces.set(traceId, trace);
    }
    return trace;
  }

  /** A forgotten trace loses only spans that were well: a failed or a slow one is kept on its own account. */
  #makeRoom(): void {
    const { capacity } = this.#options;
    if (this.#traces.size <= capacity && this.#held <= capacity) return;
    for (const [traceId, trace] of this.#traces) {
      if (Math.max(this.#traces.size, this.#held) <= capacity * 0.9) return;
      this.#forget(traceId, trace);
    }
  }

  #forget(traceId: string, { held }: Trace): void {
    this.#held -= held.length;
    this.#traces.delete(traceId);
  }
}
