import { distance } from "fastest-levenshtein";
import { canonical } from "./digest.js";
import { asObject } from "./schema/compile.js";
import type { Tool } from "./tool.js";

const MOST_PAIRS = 100_000;
const LEAST_LIKENESS = 0.6;

/** For each removed tool that probably lives on under a new name, that added tool. */
export function findRenames(removed: Tool[], added: Tool[]): Map<Tool, Tool> {
  const renames = new Map<Tool, Tool>();
  const taken = new Set<Tool>();
  const candidates = removed.length * added.length <= MOST_PAIRS ? alike(removed, added) : identical(removed, added);
  for (const [before, after] of candidates) {
    if (renames.has(before) || taken.has(after)) continue;
    renames.set(before, after);
    taken.add(after);
  }
  return renames;
}

function identical(removed: Tool[], added: Tool[]): [Tool, Tool][] {
  const bodyOf = (tool: Tool): string => canonical([tool.description, tool.inputSchema]);
  const byBody = new Map(added.map((tool) => [bodyOf(tool), tool]));
  return removed.flatMap((tool): [Tool, Tool][] => {
    const sameBody = byBody.get(bodyOf(tool));
    return sameBody ? [[tool, sameBody]] : [];
  });
}

/** The likeliest pairs first. */
function alike(removed: Tool[], added: Tool[]): [Tool, Tool][] {
  const successors = added.map(traitsOf);
  return removed
    .map(traitsOf)
    .flatMap((before) => successors.map((after) => ({ before, after, likeness: likenessOf(before, after) })))
    .filter(({ likeness }) => likeness >= LEAST_LIKENESS)
    .sort((a, b) => b.likeness - a.likeness)
    .map(({ before, after }) => [before.tool, after.tool]);
}

interface Traits {
  tool: Tool;
  name: string;
  words: Set<string>;
  arguments: Set<string>;
}

function traitsOf(tool: Tool): Traits {
  return {
    tool,
    name: tool.name.slice(0, 128).toLowerCase().replace(/[_.-]/g, ""),
    words: new Set(typeof tool.description === "string" ? tool.description.toLowerCase().match(/[\p{L}\p{N}]+/gu) : []),
    arguments: new Set(Object.keys(asObject(tool.inputSchema?.properties))),
  };
}

function likenessOf(a: Traits, b: Traits): number {
  if (a.name === b.name) return 1;
  const name = 1 - distance(a.name, b.name) / Math.max(a.name.length, b.name.length);
  return (name + overlap(a.words, b.words) + overlap(a.arguments, b.arguments)) / 3;
}

/** Two empty sets are weak evidence either way. */
function overlap(a: Set<string>, b: Set<string>): number {
  const shared = [...a].filter((item) => b.has(item)).length;
  return a.size + b.size === 0 ? 0.8 : shared / (a.size + b.size - shared);
}
