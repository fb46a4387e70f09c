import { isAlias, isCollection, isMap, isNode, isPair, isScalar, isSeq, LineCounter } from "yaml";
import { findAliasProblem } from "./extent.js";
import { damageError, findMisreading } from "./pasted.js";
import { placesIn } from "./places.js";
import { InputError, type Place } from "./problem.js";
import type { Source } from "./read.js";
import { isMergeKey, parseTree, type Refuse, type YamlTree } from "./yaml-tree.js";

export type Path = readonly PropertyKey[];

/** One of our own YAML or JSON files, with the way back from a value to its line. */
export interface Located<T = unknown> {
  value: T;
  /** The place of the entry at `path`, or of its nearest ancestor that the file has. */
  placeOf(path: Path): Place;
  /** The scalar at `path` as it was typed: `1.10` or `007`, which YAML reads as other numbers. */
  typedAt?(path: Path): string | undefined;
  /** Whether the top-level key at `path` holds nothing but anchors for the rest of the file. */
  holdsAnchors?(path: Path): boolean;
}

export function parseYaml({ file, text }: Source): Located & YamlTree {
  const misread = findMisreading(text);
  if (misread) throw damageError(misread, placesIn(file, text));
  const lineCounter = new LineCounter();
  const placeAt = (start: number, end: number): Place => {
    const { line, col } = lineCounter.linePos(start);
    return { file, line: line || 1, column: col || 1, length: Math.max(1, text.slice(start, end).search(/[\r\n]|$/)) };
  };
  const refuse: Refuse = (start, end, problem) => {
    throw new InputError({ ...placeAt(start, end), ...problem });
  };
  // YAML ends a line at a lone CR too. This library doesn't, and would take the rest of the file for a comment.
  const tree = parseTree(text.replace(/\r(?!\n)/g, "\n"), lineCounter, refuse);
  let value: unknown;
  try {
    value = tree.document.toJS({ maxAliasCount: -1 });
  } catch (cause) {
    refuse(0, 0, { message: `invalid YAML: ${(cause as Error).message}`, next: "Check its anchors and aliases." });
  }
  const flaw = tree.targets.size > 0 && findAliasProblem(value);
  if (flaw) refuse(0, 0, flaw);
  const used = new Set<unknown>(tree.targets.values());
  return {
    ...tree,
    value,
    placeOf(path) {
      const { shown } = entryAt(tree, path);
      return isNode(shown) && shown.range ? placeAt(shown.range[0], shown.range[1]) : placeAt(0, 0);
    },
    typedAt(path) {
      const { node } = entryAt(tree, path);
      return isScalar(node) ? node.source : undefined;
    },
    holdsAnchors(path) {
      if (path.length !== 1) return false;
      const { node } = entryAt(tree, path);
      // Docker Compose's and GitLab's marks for such a key.
      const isMarked = /^(x-|\.)/.test(String(path[0]));
      const isAnchors = (inner: unknown): boolean =>
        (isMarked ? isNode(inner) && inner.anchor !== undefined : used.has(inner)) ||
        (isCollection(inner) &&
          inner.items.length > 0 &&
          inner.items.every((item) => isAnchors(isPair(item) ? item.value : item)));
      return isAnchors(node);
    },
  };
}

/** `shown` is what a message points at: the key of a mapping's entry, or the item of a list. */
interface Entry {
  shown: unknown;
  node?: unknown;
}

function entryAt({ document, targets }: YamlTree, path: Path): Entry {
  const resolved = (node: unknown): unknown => (isAlias(node) ? targets.get(node) : node);
  const childOf = (node: unknown, step: PropertyKey): Entry | undefined => {
    const item = isSeq(node) ? node.items[Number(step)] : undefined;
    if (item) return { shown: item, node: resolved(item) };
    if (!isMap(node)) return undefined;
    const pair = node.items.find(({ key }) => isScalar(key) && String(key.value) === step);
    if (pair) return { shown: pair.key, node: resolved(pair.value) };
    return node.items
      .filter(({ key }) => isMergeKey(key))
      .map(({ value }) => resolved(value))
      .flatMap((merged) => (isSeq(merged) ? merged.items.map(resolved) : [merged]))
      .map((merged) => childOf(merged, step))
      .find(Boolean);
  };
  let entry: Entry = { shown: document.contents, node: document.contents };
  for (const step of path) {
    const child = childOf(entry.node, step);
    if (!child) return { shown: entry.shown };
    entry = child;
  }
  return entry;
}
