import type { Recording } from "../monitor/observation.js";
import { type Family, UP } from "./family.js";
import { labelsOfParts, tallyOf } from "./measure.js";
import type { Scraping } from "./metrics.js";
import { Scrapes } from "./scrapes.js";
import type { Tally } from "./tally.js";

/** The families, read by a rule or not, that have a stored series which differs from the twin's. */
export function changedFamilies(recording: Recording, twin: Recording, scraping: Scraping): Family[] {
  const families = [UP, ...scraping.metrics.families];
  const scrapes = new Scrapes(scraping.intervals.scrape, 0, Math.min(recording.duration, twin.duration) + 1);
  const [faulty, healthy] = [recording, twin].map((one) => tallyOf(one, twin, scraping, families, scrapes)) as [
    Tally,
    Tally,
  ];
  const changed = new Set<Family>();
  for (const [key, track] of new Map([...healthy.tracks, ...faulty.tracks])) {
    if (changed.has(track.family)) continue;
    const [ours, twins] = [faulty, healthy].map(({ tracks }) => tracks.get(key)?.values());
    const differs = (part: number): boolean => !isSame(ours?.[part], twins?.[part], scrapes.count);
    if (labelsOfParts(scraping, key, track).some((labels, part) => labels && differs(part))) changed.add(track.family);
  }
  return families.filter((family) => changed.has(family));
}

function isSame(a: Float64Array | undefined, b: Float64Array | undefined, scrapes: number): boolean {
  for (let slot = 1; slot <= scrapes; slot++) {
    if (!Object.is(a?.[slot] ?? Number.NaN, b?.[slot] ?? Number.NaN)) return false;
  }
  return true;
}
