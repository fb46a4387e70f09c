import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import { LIMITS } from "./limits.js";
import { InputError, type Place } from "./problem.js";
import type { Source } from "./read.js";

export type Path = readonly PropertyKey[];

/** One of our own YAML or JSON files, with the way back from a value to its line. */
export interface Located<T = unknown> {
  value: T;
  /** The place of the entry at `path`, or of its nearest ancestor that the file has. */
  placeOf(path: Path): Place;
}

export function parseYaml({ file, text }: Source): Located & { document: Document } {
  const lineCounter = new LineCounter();
  // YAML ends a line at a lone CR too. This library doesn't, and would take the rest of the file for a comment.
  const document = parseDocument(text.replace(/\r(?!\n)/g, "\n"), { lineCounter, merge: true, prettyErrors: false });
  const placeAt = (start: number, end: number): Place => {
    const { line, col } = lineCounter.linePos(start);
    return { file, line, column: col, length: Math.max(1, text.slice(start, end).search(/[\r\n]|$/)) };
  };
  const [error] = document.errors;
  if (error) {
    throw new InputError({
      ...placeAt(...error.pos),
      message: `invalid YAML: ${error.message}`,
      next: "Check the indentation, quotes and brackets at or just before this line.",
    });
  }
  try {
    const value: unknown = document.toJS({ maxAliasCount: LIMITS.yamlAliases });
    return { value, document, placeOf: (path) => placeAt(...rangeOf(document, path)) };
  } catch (cause) {
    throw new InputError({
      file,
      line: 1,
      message: `invalid YAML: ${(cause as Error).message}`,
      next: "Check its anchors and aliases.",
    });
  }
}

function rangeOf(document: Document, path: Path): [number, number] {
  let node: unknown = document.contents;
  let shown = node;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    const item = isSeq(node) ? node.items[Number(step)] : undefined;
    if (!pair && !item) break;
    shown = pair ? pair.key : item;
    node = pair ? pair.value : item;
  }
  return isNode(shown) && shown.range ? [shown.range[0], shown.range[1]] : [0, 0];
}
