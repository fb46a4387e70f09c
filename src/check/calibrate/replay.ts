// Plays the experiments through a family, with the reader that every run uses, and compares that with what was counted.

import { type Family, labelFields } from "../../model/metrics/family.js";
import { FamilyReader } from "../../model/metrics/reader.js";
import { dropLabels, labelKey } from "../../prometheus/promql/labels.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { fitsAmounts } from "./amounts.js";
import type { Reading } from "./readings.js";
import { type Conditions, MEASURED_LAYERS, type MeasuredLayer, rowsAt } from "./rows.js";

/** A reading that the family doesn't reproduce. */
export interface Mismatch {
  reading: Reading;
  /** The labels under which the family would have counted the requests, if at all. */
  expected: Labels | undefined;
  /** The counts agree, but not the times or sizes. */
  isOfAmount?: boolean;
}

/** Their values in a run are the model's own. */
const NAMES = ["server", "environment", "replica", "dependency"];

export function layerOf({ source }: Family): MeasuredLayer | undefined {
  return MEASURED_LAYERS.find((layer) => layer === source);
}

/** Each reading that the family's layer makes a claim about, with the labels that the family gives those requests. */
export function predictions(
  family: Family,
  readings: Reading[],
  conditions: Conditions,
): { reading: Reading; expected: Labels | undefined }[] {
  const reader = new FamilyReader(family, { server: "", environment: "" });
  return readings.flatMap((reading) => {
    const { experiment, is } = reading;
    // A stream is counted at one end or the other, and the model takes streams from the sample.
    if (is === "drowned" || (experiment.trial === "stream" && family.measure !== "inflight")) return [];
    const rows = rowsAt(layerOf(family)!, experiment, conditions);
    if (!rows || (rows.isOptional && is === "nothing")) return [];
    return { reading, expected: rows.kinds.map((kind) => reader.labelsOf(kind)).find(Boolean) };
  });
}

export function replay(family: Family, readings: Reading[], conditions: Conditions): Mismatch | undefined {
  const unchecked = Object.keys(family.labels).filter((name) =>
    labelFields(family.labels[name]!).some((field) => NAMES.includes(field)),
  );
  const keyOf = (labels: Labels): string => labelKey(dropLabels(labels, unchecked));
  for (const { reading, expected } of predictions(family, readings, conditions)) {
    if (reading.is === "nothing" && !expected) continue;
    if (reading.is !== "counted" || !expected || keyOf(expected) !== keyOf(reading.labels))
      return { reading, expected };
    if (!fitsAmounts(family, reading)) return { reading, expected, isOfAmount: true };
  }
  return undefined;
}
