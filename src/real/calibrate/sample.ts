// The scrape that a calibration saves.

import { isCounting } from "../../check/calibrate/ledger.js";
import { labelKey } from "../../prometheus/promql/labels.js";
import type { Exposition, SampledFamily } from "../../prometheus/scrape/exposition.js";
import type { SampledSeries } from "../../prometheus/scrape/exposition-line.js";
import { seriesText, valueText } from "../stack/exposition.js";
import type { Pages, Round } from "./pages.js";

export const SAMPLE_HEADING = "# Saved by `mcp-firedrill calibrate`: a real scrape, less the calls of its experiments.";

const keyOf = ({ name, labels }: SampledSeries): string => name + labelKey(labels);

/**
 * Every series of the last scrape, with the counts of the first. A run takes a sample's traffic for the usual, and the
 * experiments' is anything but. What came in the `quiet` interval stays, as it shows the labels of health checks.
 */
export function restingSample({ addresses, first, last }: Pages, quiet: [Round, Round]): Map<string, SampledFamily> {
  const sample = new Map<string, SampledFamily>();
  const owners = new Map<string, boolean>();
  const taken = new Set<string>();
  for (const [i, page] of last.entries()) {
    for (const family of page.values()) {
      const { name } = family;
      // The server's pages come first.
      if (!owners.has(name)) owners.set(name, addresses[i]!.isGateways);
      if (owners.get(name) !== addresses[i]!.isGateways) continue;
      const [start, from, to] = [first, ...quiet].map(
        (round) => new Map(round[i]!.get(name)?.series.map((one) => [keyOf(one), one.value])),
      );
      const series = family.series.flatMap((one) => {
        const key = keyOf(one);
        if (taken.has(key)) return [];
        taken.add(key);
        if (!isCounting(family) || "quantile" in one.labels) return one;
        return { ...one, value: (start!.get(key) ?? 0) + (to!.get(key) ?? 0) - (from!.get(key) ?? 0) };
      });
      sample.set(name, { ...family, series: [...(sample.get(name)?.series ?? []), ...series] });
    }
  }
  return sample;
}

export function sampleText(sample: Exposition, heading = SAMPLE_HEADING): string {
  const lines = [...sample.values()].flatMap(({ name, type, help, series }) => {
    const written = seriesText({ __name__: name }).replace(/^\{(.*)\}$/s, "$1");
    return [
      ...(help ? [`# HELP ${written} ${help.replaceAll("\\", "\\\\").replaceAll("\n", "\\n")}`] : []),
      `# TYPE ${written} ${type === "unknown" ? "untyped" : type}`,
      ...series.map((one) => `${seriesText({ __name__: one.name, ...one.labels })} ${valueText(one.value)}`),
    ];
  });
  return `${[heading, ...lines].join("\n")}\n`;
}
