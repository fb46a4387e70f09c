import { LIMITS } from "../../base/limits.js";
import { InputError } from "../../base/problem.js";
import type { Source } from "../../base/read.js";
import { readBody } from "../api/body.js";

const DEADLINE_SECONDS = 15;

/** `next` is the advice for a page that can't be had. */
export async function fetchScrape(address: string, next: string, own: Record<string, string> = {}): Promise<Source> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  // Credentials and a query may be secret.
  const file = url ? `${url.origin}${url.pathname}` : "--sample";
  const refuse = (message: string): never => {
    throw new InputError({ file, message, next });
  };
  if (!url) return refuse("this is not a URL");
  if (url.username || url.password) return refuse("a URL can't hold credentials");
  try {
    const headers = { accept: "text/plain;version=0.0.4, */*;q=0.1", ...own };
    // A redirect to another origin drops `authorization`, but would carry any other secret there.
    const redirect = Object.keys(own).every((name) => ["authorization", "connection"].includes(name))
      ? "follow"
      : "manual";
    const response = await fetch(url, { headers, redirect, signal: AbortSignal.timeout(DEADLINE_SECONDS * 1000) });
    if (!response.ok) refuse(`it answered HTTP ${response.status}`);
    const body = await readBody(response, LIMITS.fileBytes);
    if (!body) return refuse(`its answer is larger than the limit of ${LIMITS.fileBytes / 2 ** 20} MiB`);
    return { file, text: new TextDecoder().decode(body) };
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
