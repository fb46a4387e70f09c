// prom-client is a peer dependency, so this is the application's own copy, with its own global registry.
import { Counter, Gauge, Histogram, type Registry } from "prom-client";
import type { Instrument, InstrumentMaker } from "./instrument.js";

/** Several exporters may share a registry, and so a family. */
const ours = new WeakMap<object, Instrument>();

export function promClientInstruments(registry: Registry): InstrumentMaker {
  return ({ name, help, type, measure, labels, buckets = [] }) => {
    const known = ours.get(registry.getSingleMetric(name) ?? {});
    if (known) return known;
    const config = { name, help, labelNames: Object.keys(labels), registers: [registry] };
    const made = (metric: object, instrument: Instrument): Instrument => ours.set(metric, instrument).get(metric)!;
    if (type === "histogram" || type === "summary") {
      const histogram = new Histogram({ ...config, buckets: buckets.map(Number) });
      return made(histogram, {
        apply: (labels, amount) => histogram.observe(labels, amount),
        zero: (labels) => histogram.zero(labels),
      });
    }
    const metric = type === "counter" ? new Counter(config) : new Gauge(config);
    const add: Instrument["apply"] = (labels, amount) => metric.inc(labels, amount);
    return made(metric, {
      apply: metric instanceof Gauge && measure !== "inflight" ? (labels, amount) => metric.set(labels, amount) : add,
      zero: (labels) => add(labels, 0),
    });
  };
}
