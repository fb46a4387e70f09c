import { findNodeAtLocation, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { type Located, type Path, parseYaml } from "../../base/document.js";
import { isTooDeep, TOO_DEEP } from "../../base/extent.js";
import { damageError, findCauseNear } from "../../base/pasted.js";
import { placesIn } from "../../base/places.js";
import { InputError, type Place } from "../../base/problem.js";
import type { Source } from "../../base/read.js";
import type { ValueProblem } from "./tool.js";

/** Parses JSON strictly, and YAML otherwise. A YAML parser would forgive broken JSON, and is slow on large files. */
export function parseData(source: Source): Located {
  if (!/^\s*[[{/]/.test(source.text)) return parseYaml(source);
  const placeAt = placesIn(source.file, source.text);
  const at = (offset = 0, length = 1): Place => placeAt({ from: offset, to: offset + length });
  let value: unknown;
  try {
    value = JSON.parse(source.text);
  } catch {
    const errors: ParseError[] = [];
    treeOf(source, errors);
    const damage = findCauseNear(source.text, errors[0]?.offset ?? 0);
    if (damage) throw damageError(damage, placeAt);
    const cause = errors[0] ? printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&") : "syntax error";
    throw new InputError({
      ...at(errors[0]?.offset),
      message: `invalid JSON: ${cause.toLowerCase()}`,
      next: "Look at or just before this spot for a comment, a stray or missing comma, or an unclosed quote or bracket.",
    });
  }
  if (isTooDeep(value)) throw new InputError({ ...at(), ...TOO_DEEP });
  let tree: Node | undefined;
  return {
    value,
    placeOf(path) {
      tree ??= treeOf(source);
      const node = nearestNode(tree, path);
      return at(node?.offset, node?.length);
    },
  };
}

export function errorAt(located: Located, { path, ...problem }: ValueProblem): InputError {
  return new InputError({ ...located.placeOf(path), ...problem });
}

function treeOf({ file, text }: Source, errors: ParseError[] = []): Node | undefined {
  try {
    return parseTree(text, errors, { disallowComments: true });
  } catch {
    throw new InputError({ file, line: 1, ...TOO_DEEP });
  }
}

function nearestNode(root: Node | undefined, path: Path): Node | undefined {
  let node = root;
  for (const step of path) {
    const child = node && findNodeAtLocation(node, [node.type === "array" ? Number(step) : String(step)]);
    if (!child) break;
    node = child;
  }
  return node;
}
