import type { Meter } from "@opentelemetry/api";
import { memo } from "../../base/memo.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { InstrumentMaker } from "./instrument.js";

/** To Prometheus an empty label is none, but to OpenTelemetry it is a value. */
const attributesOf = memo(
  (labels: Labels) => Object.fromEntries(Object.entries(labels).filter(([, value]) => value !== "")),
  new WeakMap(),
);

/** The instruments have Prometheus's names and no unit, so that no exporter has a suffix to add. */
export function openTelemetryInstruments(meter: Meter): InstrumentMaker {
  return ({ name, help: description, type, measure, buckets = [] }) => {
    if (type === "histogram" || type === "summary") {
      const advice = { explicitBucketBoundaries: buckets.map(Number) };
      const histogram = meter.createHistogram(name, { description, advice });
      // The API has no way to make an empty histogram.
      return { apply: (labels, amount) => histogram.record(amount, attributesOf(labels)), zero() {} };
    }
    if (type === "gauge" && measure !== "inflight") {
      // A synchronous gauge would need version 1.9 of the API.
      const values = new Map<Labels, number>();
      meter.createObservableGauge(name, { description }).addCallback((result) => {
        for (const [labels, value] of values) result.observe(value, attributesOf(labels));
      });
      return {
        apply: (labels, amount) => values.set(labels, amount),
        zero: (labels) => values.set(labels, values.get(labels) ?? 0),
      };
    }
    const sum = meter[type === "counter" ? "createCounter" : "createUpDownCounter"](name, { description });
    return {
      apply: (labels, amount) => sum.add(amount, attributesOf(labels)),
      zero: (labels) => sum.add(0, attributesOf(labels)),
    };
  };
}
