import { distance } from "fastest-levenshtein";

/** The choices that resemble `name`, closest first. */
export function nearest(name: string, choices: Iterable<string>, most = 3): string[] {
  return [...new Set(choices)]
    .map((choice) => ({ choice, edits: distance(name.toLowerCase(), choice.toLowerCase()) }))
    .filter(({ choice, edits }) => edits <= Math.max(2, Math.max(name.length, choice.length) * 0.4))
    .sort((a, b) => a.edits - b.edits)
    .slice(0, most)
    .map(({ choice }) => choice);
}

/** The next step for a name that doesn't exist. */
export function didYouMean(name: string, choices: Iterable<string>): string {
  const all = [...new Set(choices)];
  const [closest] = nearest(name, all, 1);
  if (closest !== undefined) return `Did you mean "${closest}"?`;
  if (all.length === 0) return "There are none to choose from.";
  return `Choose from: ${all.slice(0, 20).join(", ")}${all.length > 20 ? `, and ${all.length - 20} more` : ""}.`;
}

/** The choice that `name` misses by a typo, if any. */
export function correctTypo(name: string, choices: readonly string[]): string | undefined {
  return choices.includes(name)
    ? undefined
    : choices.find((choice) => distance(name.toLowerCase(), choice.toLowerCase()) <= 2);
}
