import type { Recording } from "../recording.js";
import { countHealthyRun, countRecording, pairTracks } from "./counts.js";
import { type Family, UP } from "./family.js";
import { storedPartLabels } from "./measure.js";
import type { Scraping } from "./metrics.js";
import { Scrapes } from "./scrapes.js";

/** The families, read by a rule or not, that have a stored series which differs from the healthy run's. */
export function changedFamilies(
  recording: Recording,
  healthy: Recording,
  scraping: Scraping,
  count = countRecording,
): Family[] {
  const families = [UP, ...scraping.metrics.families];
  const scrapesOf = ({ duration }: Recording): Scrapes => new Scrapes(scraping.intervals.scrape, 0, duration + 1);
  const counts = count({ recording, healthy, scraping, scrapes: scrapesOf(recording) }, families);
  const usual = countHealthyRun({ healthy, scraping, scrapes: scrapesOf(healthy) }, families, count);
  const shared = Math.min(scrapesOf(recording).count, scrapesOf(healthy).count);
  const hasChanged = (family: Family): boolean =>
    pairTracks(family, counts, usual).some((pair) =>
      storedPartLabels(scraping, family, pair.track).some(
        (labels, part) => labels && !isSame(pair.own?.parts[part], pair.healthy?.parts[part], shared),
      ),
    );
  const hasFailedScrapes = counts.events.some(({ type }) => type === "scrapes");
  return families.filter((family) => (family === UP && hasFailedScrapes) || hasChanged(family));
}

function isSame(a: Float64Array | undefined, b: Float64Array | undefined, scrapes: number): boolean {
  for (let slot = 1; slot <= scrapes; slot++) {
    if (!Object.is(a?.[slot] ?? Number.NaN, b?.[slot] ?? Number.NaN)) return false;
  }
  return true;
}
