import { isAbsolute, relative, sep } from "node:path";
import { readSource, type Source } from "../../base/read.js";
import { fetchScrape } from "../../prometheus/scrape/fetch.js";

interface Scrape extends Source {
  /** Where it already is, if CI would find it there. */
  path?: string;
}

/** A path as firedrill.yaml in the current folder should have it. */
export function portable(path: string): string {
  return relative(".", path).replaceAll(sep, "/");
}

export async function takeScrape(from: string): Promise<Scrape> {
  if (/^https?:\/\//i.test(from))
    return fetchScrape(from, "Check the address, or save the page with curl and pass the file.");
  const path = portable(from);
  const isInside = from !== "-" && !path.startsWith("../") && !isAbsolute(path);
  return { ...readSource(from), path: isInside ? path : undefined };
}
