// Keeps credentials and arguments out of what a calibration saves, even if a server puts them in its labels.

import type { Redactor } from "../../mcp/probe/redact.js";
import type { SyntheticCall } from "../../mcp/probe/synthetic.js";

/** A mere word or a short number could as well be a label's own value, such as `not_found` or `500`. */
const isTelling = (text: string): boolean => text.length >= 8 && !/^[A-Za-z_]+$/.test(text);
const LABEL_VALUE = /(?<==")(?:[^"\\\n]|\\.)*(?=")/g;

function stringsIn(value: unknown): string[] {
  if (typeof value === "string" || typeof value === "number") return [String(value)];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** Gives a scrape's text with each label value that holds one replaced by a numbered mask, so that series stay apart. */
export function masking(redactor: Redactor, calls: (SyntheticCall | undefined)[]): (scrape: string) => string {
  const given = calls.flatMap((call) => stringsIn(call?.arguments)).filter(isTelling);
  // A label often holds the URL of a dependency's request.
  const inUrls = (text: string): string[] => [
    encodeURI(text),
    encodeURIComponent(text),
    String(new URLSearchParams({ "": text })).slice(1),
  ];
  const escaped = given.flatMap((text) => [JSON.stringify(text).slice(1, -1), ...inUrls(Buffer.from(text).toString())]);
  const holdsOne = (text: string): boolean =>
    escaped.some((one) => text.includes(one)) || redactor.known(text) !== text;
  const masks = new Map<string, string>();
  const masked = (value: string): string => {
    if (!(isTelling(value) || redactor.isKnownIn(value)) || !holdsOne(value)) return value;
    if (!masks.has(value)) masks.set(value, `redacted-${masks.size + 1}`);
    return masks.get(value)!;
  };
  return (scrape) => (holdsOne(scrape) ? scrape.replace(LABEL_VALUE, masked) : scrape);
}
