import type { Recording } from "../recording.js";
import { type Family, UP } from "./family.js";
import { storedPartLabels, tallyHealthyRun, tallyRecording } from "./measure.js";
import type { Scraping } from "./metrics.js";
import { Scrapes } from "./scrapes.js";

/** The families, read by a rule or not, that have a stored series which differs from the healthy run's. */
export function changedFamilies(recording: Recording, healthyRun: Recording, scraping: Scraping): Family[] {
  const families = [UP, ...scraping.metrics.families];
  const scrapesOf = ({ duration }: Recording): Scrapes => new Scrapes(scraping.intervals.scrape, 0, duration + 1);
  const faulty = tallyRecording(recording, healthyRun, scraping, families, scrapesOf(recording));
  const healthy = tallyHealthyRun(healthyRun, scraping, families, scrapesOf(healthyRun));
  const shared = Math.min(scrapesOf(recording).count, scrapesOf(healthyRun).count);
  const changed = new Set<Family>(recording.events.some(({ type }) => type === "scrapes") ? [UP] : []);
  for (const [key, track] of new Map([...healthy.tracks, ...faulty.tracks])) {
    if (changed.has(track.family)) continue;
    const [ours, healthyRuns] = [faulty, healthy].map(({ tracks }) => tracks.get(key)?.values());
    const differs = (part: number): boolean => !isSame(ours?.[part], healthyRuns?.[part], shared);
    if (storedPartLabels(scraping, key, track).some((labels, part) => labels && differs(part)))
      changed.add(track.family);
  }
  return families.filter((family) => changed.has(family));
}

function isSame(a: Float64Array | undefined, b: Float64Array | undefined, scrapes: number): boolean {
  for (let slot = 1; slot <= scrapes; slot++) {
    if (!Object.is(a?.[slot] ?? Number.NaN, b?.[slot] ?? Number.NaN)) return false;
  }
  return true;
}
