import { formatDuration, SECOND } from "./duration.js";
/** A duration to the second, for people. */
export function roughly(ms: number): string {
  return formatDuration(Math.round(ms / SECOND) * SECOND);
}

/** "a, b and c", cut short after `most`. */
export function listed(items: Iterable<string>, most = 4): string {
  const all = [...new Set(items)];
  const shown = all.length > most ? [...all.slice(0, most - 1), `${all.length - most + 1} more`] : all;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}
