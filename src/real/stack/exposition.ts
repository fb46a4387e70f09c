// Samples as text, for a scrape and for promtool's backfill.
import { SECOND } from "../../base/duration.js";
import { formatFloat } from "../../prometheus/promql/floats.js";
import { CLASSIC_LABEL_NAME } from "../../prometheus/promql/labels.js";
import type { Labels, Series } from "../../prometheus/promql/series.js";

const CLASSIC_METRIC_NAME = /^[a-zA-Z_:][\w:]*$/;

const quoted = (text: string): string => `"${text.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n")}"`;

export function seriesText({ __name__: name = "", ...labels }: Labels): string {
  const pairs = Object.entries(labels).map(
    ([label, value]) => `${CLASSIC_LABEL_NAME.test(label) ? label : quoted(label)}=${quoted(value)}`,
  );
  if (!CLASSIC_METRIC_NAME.test(name)) return `{${[quoted(name), ...pairs].join()}}`;
  return pairs.length > 0 ? `${name}{${pairs.join()}}` : name;
}

export const valueText = (value: number): string => (Number.isFinite(value) ? String(value) : formatFloat(value));

/** A piece for each series. */
export function* openMetrics(all: readonly Series[]): Generator<string> {
  for (const { labels, times, values } of all) {
    const series = seriesText(labels);
    let text = "";
    // The reader cuts seconds down to milliseconds, so a half keeps a rounding error from costing one.
    for (let i = 0; i < times.length; i++) text += `${series} ${valueText(values[i]!)} ${(times[i]! + 0.5) / SECOND}\n`;
    yield text;
  }
  yield "# EOF\n";
}
