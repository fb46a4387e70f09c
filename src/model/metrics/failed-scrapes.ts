// Scrapes that fail while the server runs, as when a network policy closes its metrics port.

import type { Recording } from "../recording.js";
import type { ScrapeColumn } from "./column.js";
import { UP } from "./family.js";
import type { Scrapes } from "./scrapes.js";

/** At each such scrape, the server's `up` is 0 and its other series are stale. */
export function withFailedScrapes(
  columns: ScrapeColumn[],
  { events }: Pick<Recording, "events">,
  scrapes: Scrapes,
): ScrapeColumn[] {
  const changes = events.filter((event) => event.type === "scrapes");
  if (changes.length === 0) return columns;
  const hasFailed = (scrape: number): boolean =>
    changes.findLast(({ at }) => at <= scrapes.timeOf(scrape))?.up === false;
  return columns.map((column) => {
    if (!column.isServers) return column;
    const failed = column.labels.__name__ === UP.name ? 0 : Number.NaN;
    const values = column.values.map((value, i) =>
      !Number.isNaN(value) && hasFailed(i - column.before) ? failed : value,
    );
    return { ...column, values };
  });
}
