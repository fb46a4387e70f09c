import { ExportResultCode, W3CTraceContextPropagator } from "@opentelemetry/core";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import {
  AlwaysOnSampler,
  BasicTracerProvider,
  BatchSpanProcessor,
  type SpanExporter,
} from "@opentelemetry/sdk-trace-base";
import { PROBE_NAME } from "../../mcp/probe/check.js";
import { Spans, TRACER_NAME } from "./spans.js";
import { TailSampler, type TailSamplerOptions } from "./tail-sampler.js";

export interface OtlpTracing {
  spans: Spans;
  /** Sends what is left. It never rejects. */
  stop(): Promise<void>;
}

const EXPORT_TIMEOUT_MS = 2000;

/** Sends the probe's traces to a collector by OTLP over HTTP. `onLoss` hears of the first failure in each run of them. */
export function traceTo(url: URL, sampling: TailSamplerOptions, onLoss: () => void): OtlpTracing {
  const address = url.pathname === "/" ? new URL(`/v1/traces${url.search}`, url) : url;
  const otlp = new OTLPTraceExporter({ url: address.href, timeoutMillis: EXPORT_TIMEOUT_MS });
  let isFailing = false;
  const exporter: SpanExporter = {
    export: (spans, done) =>
      otlp.export(spans, (result) => {
        const hasFailed = result.code === ExportResultCode.FAILED;
        if (hasFailed && !isFailing) onLoss();
        isFailing = hasFailed;
        done(result);
      }),
    shutdown: () => otlp.shutdown(),
  };
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ "service.name": PROBE_NAME }).merge(
      detectResources({ detectors: [envDetector] }),
    ),
    sampler: new AlwaysOnSampler(),
    spanProcessors: [new TailSampler(new BatchSpanProcessor(exporter), sampling)],
  });
  return {
    spans: new Spans(provider.getTracer(TRACER_NAME), new W3CTraceContextPropagator()),
    stop: () => provider.shutdown().catch(() => {}),
  };
}
