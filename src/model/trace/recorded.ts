import { createRequire } from "node:module";
import { SpanKind, SpanStatusCode } from "@opentelemetry/api";
import type { ReadableSpan } from "@opentelemetry/sdk-trace-base";
import type { Clock } from "../../mcp/protocol/wire.js";
import type { RecordedSpan } from "../recording.js";
import { Spans, TRACER_NAME } from "./spans.js";

/** Spans on a given clock, with ids from `random`. Each is handed to `keep` as plain data when it ends. */
export function recordedSpans(clock: Clock, random: () => number, keep: (span: RecordedSpan) => void): Spans {
  // Most recordings have no spans, and should not wait for these to load.
  const require = createRequire(import.meta.url);
  const sdk: typeof import("@opentelemetry/sdk-trace-base") = require("@opentelemetry/sdk-trace-base");
  const core: typeof import("@opentelemetry/core") = require("@opentelemetry/core");

  const hex = (words: number): string =>
    Array.from({ length: words }, () => (1 + Math.floor(random() * 0xffff)).toString(16).padStart(4, "0")).join("");
  const onEnd = (span: ReadableSpan): void =>
    keep({
      traceId: span.spanContext().traceId,
      spanId: span.spanContext().spanId,
      parentId: span.parentSpanContext?.spanId,
      name: span.name,
      kind: SpanKind[span.kind],
      start: core.hrTimeToMilliseconds(span.startTime),
      end: core.hrTimeToMilliseconds(span.endTime),
      attributes: span.attributes,
      events: span.events.map(({ name, attributes }) => ({ name, attributes })),
      error: span.status.code === SpanStatusCode.ERROR ? span.status.message : undefined,
    });
  const provider = new sdk.BasicTracerProvider({
    // Given outright, so that no OTEL_ variable can hide anything from a recording.
    sampler: new sdk.AlwaysOnSampler(),
    spanLimits: { attributeCountLimit: Infinity, attributeValueLengthLimit: Infinity, eventCountLimit: Infinity },
    idGenerator: { generateTraceId: () => hex(8), generateSpanId: () => hex(4) },
    spanProcessors: [{ onEnd, onStart() {}, async forceFlush() {}, async shutdown() {} }],
  });
  return new Spans(provider.getTracer(TRACER_NAME), new core.W3CTraceContextPropagator(), clock);
}
