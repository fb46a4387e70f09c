import { findNodeAtLocation, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { type Located, type Path, parseYaml } from "../input/document.js";
import { LIMITS } from "../input/limits.js";
import { InputError, type Place } from "../input/problem.js";
import type { Source } from "../input/read.js";
import type { Flaw } from "./tool.js";

/** Parses JSON strictly, and YAML otherwise. A YAML parser would forgive broken JSON, and is slow on large files. */
export function parseData(source: Source): Located {
  if (!/^\s*[[{/]/.test(source.text)) return parseYaml(source);
  try {
    return { value: JSON.parse(source.text), placeOf: (path) => placeOfPath(source, path) };
  } catch {
    const errors: ParseError[] = [];
    treeOf(source, errors);
    const cause = errors[0] ? printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&") : "syntax error";
    throw new InputError({
      ...placeAt(source, errors[0]?.offset ?? 0),
      message: `invalid JSON: ${cause.toLowerCase()}`,
      next: "Look at or just before this spot for a comment, a stray or missing comma, or an unclosed quote or bracket.",
    });
  }
}

export function errorAt(located: Located, { path, ...problem }: Flaw): InputError {
  return new InputError({ ...located.placeOf(path), ...problem });
}

function treeOf({ file, text }: Source, errors: ParseError[] = []): Node | undefined {
  try {
    return parseTree(text, errors, { disallowComments: true });
  } catch {
    throw new InputError({ file, line: 1, message: `values nest deeper than the limit of ${LIMITS.nesting}` });
  }
}

function placeOfPath(source: Source, path: Path): Place {
  let node = treeOf(source);
  for (const step of path) {
    const child = node && findNodeAtLocation(node, [node.type === "array" ? Number(step) : String(step)]);
    if (!child) break;
    node = child;
  }
  return placeAt(source, node?.offset ?? 0);
}

function placeAt({ file, text }: Source, offset: number): Place {
  const lines = text.slice(0, offset).split("\n");
  return { file, line: lines.length, column: lines.at(-1)!.length + 1 };
}
