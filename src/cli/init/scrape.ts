import { isAbsolute, relative, sep } from "node:path";
import { LIMITS } from "../../base/limits.js";
import { InputError } from "../../base/problem.js";
import { readSource, type Source } from "../../base/read.js";

const DEADLINE_SECONDS = 15;

interface Scrape extends Source {
  /** Where it already is, if CI would find it there. */
  path?: string;
}

/** A path as firedrill.yaml in the current folder should have it. */
export function portable(path: string): string {
  return relative(".", path).replaceAll(sep, "/");
}

export async function takeScrape(from: string): Promise<Scrape> {
  if (/^https?:\/\//i.test(from)) return fetchScrape(from);
  const path = portable(from);
  const isInside = from !== "-" && !path.startsWith("../") && !isAbsolute(path);
  return { ...readSource(from), path: isInside ? path : undefined };
}

async function fetchScrape(address: string): Promise<Scrape> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  // Credentials and a query may be secret.
  const file = url ? `${url.origin}${url.pathname}` : "--sample";
  const refuse = (message: string): never => {
    throw new InputError({ file, message, next: "Check the address, or save the page with curl and pass the file." });
  };
  if (!url) return refuse("this is not a URL");
  if (url.username || url.password) return refuse("a URL can't hold credentials");
  try {
    const headers = { accept: "text/plain;version=0.0.4, */*;q=0.1" };
    const response = await fetch(url, { headers, signal: AbortSignal.timeout(DEADLINE_SECONDS * 1000) });
    if (!response.ok) refuse(`it answered HTTP ${response.status}`);
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of response.body ?? []) {
      bytes += chunk.length;
      if (bytes > LIMITS.fileBytes) refuse(`its answer is larger than the limit of ${LIMITS.fileBytes / 2 ** 20} MiB`);
      chunks.push(chunk);
    }
    return { file, text: new TextDecoder().decode(Buffer.concat(chunks)) };
  } catch (error) {
    if (error instanceof InputError) throw error;
    const { name, message, cause } = error as Error & { cause?: NodeJS.ErrnoException };
    return refuse(
      name === "TimeoutError"
        ? `no answer in ${DEADLINE_SECONDS}s`
        : `cannot be fetched: ${cause?.message || cause?.code || message}`,
    );
  }
}
