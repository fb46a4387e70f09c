// The metrics of one process of a live world, kept by prom-client as a real exporter's are.

import { type Family, type Part, partsOf } from "../../model/metrics/family.js";
import type { Setting } from "../../model/metrics/fields.js";
import type { ExchangeKind } from "../../model/recording.js";
import { Exporter, type Feed } from "../../production/monitor/exporter.js";
import { parseFloat64 } from "../../prometheus/promql/floats.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { Spread } from "./spread.js";

export interface Reading {
  family: Family;
  part: Part;
  labels: Labels;
  value: number;
}

interface Value {
  metricName?: string;
  labels: Partial<Record<string, string | number>>;
  value: number;
}

/** The fakes use few label values, and a cap would only make a run differ from its model. */
const NO_CAPS = { labelSets: Infinity, labelValues: Infinity };

export class Meters {
  /** prom-client can't count one call as several, so calls of each weight are kept apart, and multiplied when read. */
  readonly #byWeight = new Map<number, { exporter: Exporter; feed: Feed }>();
  readonly #spread: Spread;

  constructor(
    private readonly families: readonly Family[],
    private readonly setting: Setting,
    scrapeInterval: number,
  ) {
    this.#spread = new Spread(families, setting, scrapeInterval);
    this.feedFor(1);
  }

  feedFor(weight: number): Feed {
    if (!this.#byWeight.has(weight)) {
      const exporter = new Exporter(this.families.map(numbered), undefined, NO_CAPS);
      this.#byWeight.set(weight, { exporter, feed: exporter.feedFor(this.setting) });
    }
    return this.#byWeight.get(weight)!.feed;
  }

  started(kind: ExchangeKind, weight: number): () => void {
    const end = this.feedFor(1).started(kind);
    if (weight === 1) return end;
    // That has brought its series into being.
    end();
    return this.#spread.started(kind, weight);
  }

  /** Every series, as it is now. */
  async read(): Promise<Map<string, Reading>> {
    const asked = [...this.#byWeight].flatMap(([weight, { exporter }]) =>
      this.families.map(async (family, index) => {
        const { values } = await exporter.registry.getSingleMetric(`m${index}`)!.get();
        return { family, weight, values: values as Value[] };
      }),
    );
    const readings = new Map<string, Reading>();
    const add = (reading: Reading): void => {
      const key = JSON.stringify([reading.part, reading.labels]);
      readings.set(key, { ...reading, value: reading.value + (readings.get(key)?.value ?? 0) });
    };
    for (const { family, weight, values } of await Promise.all(asked)) {
      const parts = partsOf(family);
      for (const one of values) {
        const part = partOf(one, parts);
        const labels = Object.keys(family.labels).map((name, i) => [name, String(one.labels[`l${i}`] ?? "")]);
        if (part) add({ family, part, labels: Object.fromEntries(labels), value: one.value * weight });
      }
    }
    for (const share of this.#spread.shares()) add({ ...share, part: partsOf(share.family)[0]! });
    for (const one of readings.values()) if (one.family.measure === "inflight") one.value = Math.round(one.value);
    return readings;
  }
}

/** prom-client refuses names that Prometheus 3 takes, such as those with dots, so it is given numbers instead. */
function numbered(family: Family, index: number): Family {
  const labels = Object.fromEntries(Object.values(family.labels).map((rule, i) => [`l${i}`, rule]));
  return { ...family, name: `m${index}`, help: family.name, labels };
}

/** A bucket is found by its value, since the family spells it as the team's exporter does. A summary has none. */
function partOf({ metricName, labels: { le } }: Value, parts: Part[]): Part | undefined {
  if (metricName === undefined) return parts[0];
  if (le === undefined) return parts.at(metricName.endsWith("_sum") ? -1 : -2);
  return parts.find((part) => part.le !== undefined && parseFloat64(part.le) === parseFloat64(String(le)));
}
