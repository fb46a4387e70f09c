// A server's series may pass through a collector, or be pushed. Then Prometheus never learns that the server is gone.
import { MINUTE } from "../../base/duration.js";
import type { Series } from "../../prometheus/promql/series.js";
import type { ScrapeColumn } from "./column.js";
import type { Scraping } from "./metrics.js";
import type { SeriesBuilder } from "./series-builder.js";

/** For how long OpenTelemetry's Prometheus exporter shows a series that it no longer gets. */
const COLLECTOR_EXPIRY = 5 * MINUTE;

/** Undefined if Prometheus has no such series. It takes the column's values for its own. */
export function pipedSeries(
  column: ScrapeColumn,
  { metrics, intervals }: Scraping,
  builder: SeriesBuilder,
): Series | undefined {
  const { labels, values, before, isServers } = column;
  const { pipeline = "scraped" } = metrics;
  if (pipeline === "scraped" || !isServers) return builder.seriesOf(labels, values, -before);
  const isUp = labels.__name__ === "up";
  if (pipeline === "pushed") {
    // Without a staleness marker, the last sample is seen for the whole lookback.
    const series = isUp ? undefined : builder.seriesOf(labels, values, -before);
    return series && { ...series, staleAt: undefined };
  }
  // This `up` is the collector's.
  if (isUp) return builder.seriesOf(labels, values.fill(1), -before);
  const most = COLLECTOR_EXPIRY / intervals.scrape;
  for (let i = 1, missed = 0; i < values.length; i++) {
    missed = Number.isNaN(values[i]) ? missed + 1 : 0;
    if (missed > 0 && missed <= most) values[i] = values[i - 1]!;
  }
  return builder.seriesOf(labels, values, -before);
}
