// Which of a client's tools stands for which of the server's, in a catalog that the client has just read.
import { isObject, type Tool } from "../catalog/tool.js";
import { valueAt } from "./fields.js";

/** A tool as the server listed it, and as the client shows it. */
export interface Pair {
  listed: Tool;
  shown: Tool;
}

type Fit = (listed: Tool, shown: Tool) => boolean;

/** A name that is too long for a provider may end in a hash, of up to this many characters. */
const LONGEST_HASH = 12;

/** What is left of a name, however it is sanitised. */
function letters(name: string): string {
  return name.toLowerCase().replace(/[^a-z\d]/g, "");
}

const sameDescription: Fit = (listed, shown) =>
  Boolean(listed.description) && String(shown.description).includes(listed.description!);

/**
 * A client names all its tools in one way, so the way that fits most of them must fit the rest. Otherwise a name that
 * is out of date, such as `find` for `find_v2`, would pass for a tidied one.
 */
export function pairTools(listed: Tool[], shown: Tool[]): Pair[] {
  const longestFirst = listed.toSorted((a, b) => b.name.length - a.name.length);
  const plain = new Map([...listed, ...shown].map((tool) => [tool, letters(tool.name)]));
  const holdsName: Fit = (one, other) => plain.get(other)!.includes(plain.get(one)!);
  const [prefix, suffix] = commonAffixes(
    listed.map((tool) => plain.get(tool)!),
    shown.map((tool) => plain.get(tool)!),
  );
  const inFull = (tool: Tool): string => prefix + plain.get(tool) + suffix;
  const affixed: Fit = (one, other) => plain.get(other) === inFull(one);
  const longest = Math.max(...shown.map(({ name }) => name.length));
  const cut: Fit = (one, other) => {
    const kept = plain.get(other)!;
    const start = longest > 2 * LONGEST_HASH ? kept.slice(0, -LONGEST_HASH) : kept;
    return other.name.length === longest && inFull(one).startsWith(start);
  };
  const ways: Fit[][] = [
    [
      (one, other) => affixed(one, other) && other.name.includes(one.name),
      affixed,
      (one, other) => cut(one, other) && sameDescription(one, other),
      cut,
    ],
    [holdsName],
    [(one, other) => sameDescription(one, other) && one.description === other.description, sameDescription],
  ];
  const most = Math.min(listed.length, shown.length) / 2;
  for (const fits of ways) {
    const pairs = pairBy(fits, longestFirst, shown);
    if (pairs.length > most) return pairs;
  }
  return pairBy(ways[0]!, longestFirst, shown);
}

function pairBy(fits: Fit[], listed: Tool[], shown: Tool[]): Pair[] {
  const [left, right] = [new Set(listed), new Set(shown)];
  const pairs: Pair[] = [];
  for (const fit of fits) {
    for (const one of left) {
      const other = [...right].find((candidate) => fit(one, candidate));
      if (!other) continue;
      left.delete(one);
      right.delete(other);
      pairs.push({ listed: one, shown: other });
    }
  }
  return pairs;
}

/** What most often stands before and after a listed name in a shown one. */
function commonAffixes(listed: string[], shown: string[]): [string, string] {
  const votes = new Map([[" ", 0]]);
  for (const name of listed) {
    for (const other of shown) {
      const at = other.lastIndexOf(name);
      const affixes = at < 0 ? undefined : `${other.slice(0, at)} ${other.slice(at + name.length)}`;
      if (affixes) votes.set(affixes, (votes.get(affixes) ?? 0) + 1);
    }
  }
  const [winner] = [...votes].reduce((best, one) => (one[1] > best[1] ? one : best));
  return winner.split(" ") as [string, string];
}

/** Whether the model is offered each of the tool's own arguments. A host may add its own, such as a confirmation. */
export function keepsArguments({ listed, shown }: Pair): boolean {
  const keys = new Set(keysIn(shown.inputSchema));
  return argumentsOf(listed).every((name) => keys.has(name));
}

function argumentsOf(tool: Tool): string[] {
  return Object.keys(valueAt(tool, ["inputSchema", "properties"]) ?? {}).map(letters);
}

/** At any depth, since a client may wrap the arguments in one object, or inline a reference to them. */
function keysIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(keysIn);
  return isObject(value) ? Object.entries(value).flatMap(([key, inner]) => [letters(key), ...keysIn(inner)]) : [];
}
