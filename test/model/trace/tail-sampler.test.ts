import { ROOT_CONTEXT, SpanStatusCode, trace } from "@opentelemetry/api";
import { BasicTracerProvider, NoopSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { expect, test } from "vitest";
import { WAITS } from "../../../src/model/trace/spans.js";
import { TailSampler } from "../../../src/model/trace/tail-sampler.js";

function sampling(options, idGenerator) {
  const kept = [];
  const next = Object.assign(new NoopSpanProcessor(), { onEnd: ({ name }) => kept.push(name) });
  const tracer = new BasicTracerProvider({ idGenerator, spanProcessors: [new TailSampler(next, options)] }).getTracer(
    "t",
  );
  const start = (name, parent) =>
    tracer.startSpan(name, { startTime: new Date(0) }, parent && trace.setSpan(ROOT_CONTEXT, parent));
  return { kept, start };
}
const end = (span, ms = 1) => span.end(new Date(ms));
const fail = (span) => end(span.setStatus({ code: SpanStatusCode.ERROR }));

test("keeps the whole of a trace that fails or is slow, and none of one that is well", () => {
  const { kept, start } = sampling({ ratio: 0, slowMs: 500 });
  for (const [name, finish] of Object.entries({
    well: (span) => end(span, 499),
    failed: fail,
    slow: (span) => end(span, 500),
  })) {
    const root = start(name);
    end(start("before", root));
    finish(start("cause", root));
    end(root);
    end(start("late", root));
  }
  expect(kept).toEqual(["before", "cause", "failed", "late", "before", "cause", "slow", "late"]);
});

test("keeps the same share of healthy traces in every process", () => {
  const [first, second] = [1, 2].map(() => {
    let count = 0;
    const generateTraceId = () => (Math.imul(++count, 0x9e3779b9) >>> 0).toString(16).padStart(32, "0");
    const { kept, start } = sampling({ ratio: 0.1 }, { generateTraceId, generateSpanId: () => "1".repeat(16) });
    for (let i = 0; i < 1000; i++) end(start(String(i)));
    return kept;
  });
  expect(first.length / 1000).toBeCloseTo(0.1, 2);
  expect(second).toEqual(first);
});

test("past its capacity it loses healthy spans, and never a failure", () => {
  const { kept, start } = sampling({ ratio: 0, capacity: 10 });
  const roots = Array.from({ length: 100 }, () => start("failed"));
  for (const root of roots) for (let i = 0; i < 5; i++) end(start("well", root));
  roots.forEach(fail);
  expect(kept.filter((name) => name === "failed")).toHaveLength(100);
  expect(kept.length).toBeLessThanOrEqual(110);
});

test.each([{ ratio: 5 }, { slowMs: Number.NaN }, { capacity: 0 }])("refuses %j", (options) => {
  expect(() => sampling(options)).toThrow(Object.keys(options)[0]);
});

test("a long wait for a person or a model is not slow", () => {
  const { kept, start } = sampling({ ratio: 0 });
  end(start("waited").setAttribute(WAITS, true), 60_000);
  fail(start("unanswered").setAttribute(WAITS, true));
  expect(kept).toEqual(["unanswered"]);
});
