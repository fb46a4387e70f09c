import { existsSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import { readSource, type Source } from "../../base/read.js";
import { type Exposition, parseExposition } from "../../prometheus/scrape/exposition.js";
import { fetchScrape } from "../../prometheus/scrape/fetch.js";

export interface GivenSample {
  source: Source;
  sample: Exposition;
  /** The job that the command puts before it. */
  job?: string | undefined;
  url?: string | undefined;
  /** Where it already is, if CI would find it there. Otherwise a copy is saved. */
  path?: string | undefined;
}

/** A path as firedrill.yaml in the current folder should have it. */
export function portable(path: string): string {
  return relative(".", path).replaceAll(sep, "/");
}

export const isUrl = (text: string): boolean => /^https?:\/\//i.test(text);

/** `given` is a file, a URL or `-`, and may have `JOB=` before it. */
export async function takeScrape(given: string): Promise<GivenSample> {
  const [, job, from = given] = (!isUrl(given) && !existsSync(given) && /^([^=]+)=(.+)$/s.exec(given)) || [];
  const url = isUrl(from) ? from : undefined;
  const source = url
    ? await fetchScrape(url, "Check the address, or save the page with curl and pass the file.")
    : readSource(from);
  const path = portable(from);
  const isInside = !url && from !== "-" && !path.startsWith("../") && !isAbsolute(path);
  return { source, sample: parseExposition(source), job, url, path: isInside ? path : undefined };
}
