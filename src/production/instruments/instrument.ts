import type { Family } from "../../model/metrics/family.js";
import type { Labels } from "../../prometheus/promql/series.js";

/** All that a metrics library needs to know of a family. */
export type Definition = Pick<Family, "name" | "help" | "type" | "measure" | "labels" | "buckets">;

/** One family in a metrics library. Equal label sets must be given as one object. */
export interface Instrument {
  /** Adds to a counter or to those in flight, sets any other gauge, or observes in a histogram. */
  apply(labels: Labels, amount: number): void;
  /** Brings a series into being at 0. */
  zero(labels: Labels): void;
}

export type InstrumentMaker = (definition: Definition) => Instrument;
