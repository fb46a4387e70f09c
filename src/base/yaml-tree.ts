// The tree of one of our own YAML files. The library has no limit on nesting, and its checks of keys and aliases are quadratic.
import {
  type Alias,
  Composer,
  type CST,
  type Document,
  isAlias,
  isCollection,
  isNode,
  isPair,
  isScalar,
  Lexer,
  type LineCounter,
  type Node,
  Parser,
} from "yaml";
import { DEEPEST, TOO_DEEP, TOO_EXPANDED } from "./extent.js";
import { LIMITS } from "./limits.js";
import { findCauseNear } from "./pasted.js";
import type { Problem } from "./problem.js";
import { didYouMean } from "./suggest.js";

export type Refuse = (from: number, to: number, problem: Problem) => never;

export interface YamlTree {
  document: Document;
  targets: Map<Alias, Node>;
}

export function parseTree(text: string, lines: LineCounter, refuse: Refuse): YamlTree {
  const separator = /[\n,[{]|- /g;
  let count = 0;
  while (count <= LIMITS.yamlSeparators && separator.test(text)) count++;
  if (count > LIMITS.yamlSeparators) {
    const message = `this YAML has more than the limit of ${LIMITS.yamlSeparators} lines, commas, dashes and brackets`;
    refuse(0, 0, { message, next: "Split it, or save a catalog or a manifest as JSON." });
  }
  const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: "error" });
  const [document, second] = composer.compose(tokensOf(text, lines, refuse), true, text.length);
  const [error] = document!.errors;
  if (error) {
    const cause = findCauseNear(text, error.pos[0]);
    if (cause) refuse(cause.from, cause.from + 1, cause.problem);
    const next = "Check the indentation, quotes and brackets at or just before this line.";
    refuse(...error.pos, { message: `invalid YAML: ${error.message}`, next });
  }
  if (second) {
    const next = 'Remove this "---", or move what follows it to a file of its own.';
    refuse(second.range[0], second.range[1], { message: "invalid YAML: a second document starts here", next });
  }
  return { document: document!, targets: checkedTargets(document!.contents, refuse) };
}

function* tokensOf(text: string, lines: LineCounter, refuse: Refuse): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > DEEPEST) refuse(parser.offset, parser.offset, TOO_DEEP);
  }
  yield* parser.end();
}

/** What each alias stands for. It refuses a repeated key, and aliases past the limits, before anything is expanded. */
function checkedTargets(root: unknown, refuse: Refuse): YamlTree["targets"] {
  const targets = new Map<Alias, Node>();
  const anchors = new Map<string, Node>();
  const sizes = new Map<Node, number>();
  const refuseAt = ({ range }: Node, problem: Problem): never => refuse(range![0], range![1], problem);
  const sizeOf = (node: unknown): number => {
    if (isPair(node)) return sizeOf(node.key) + sizeOf(node.value);
    if (!isNode(node)) return 0;
    if (targets.size + sizes.size > LIMITS.yamlAliases) {
      const message = `this file has more than the limit of ${LIMITS.yamlAliases} anchors and aliases`;
      refuseAt(node, { message, next: "Write some of the values out." });
    }
    if (isAlias(node)) {
      const message = `invalid YAML: there is no anchor &${node.source} above this alias`;
      const target =
        anchors.get(node.source) ?? refuseAt(node, { message, next: didYouMean(node.source, anchors.keys()) });
      targets.set(node, target);
      // An anchor that has no size yet contains this alias.
      return sizes.get(target) ?? refuseAt(node, TOO_EXPANDED);
    }
    if (node.anchor) anchors.set(node.anchor, node);
    let size = 1;
    if (isCollection(node)) {
      const keys = new Set<unknown>();
      for (const item of node.items) {
        size += sizeOf(item);
        if (!isPair(item) || !isScalar(item.key) || isMergeKey(item.key)) continue;
        const key = String(item.key.value);
        if (keys.has(key))
          refuseAt(item.key, { message: `invalid YAML: the key "${key}" is here twice`, next: "Keep one." });
        keys.add(key);
      }
    }
    if (size > LIMITS.yamlValues) refuseAt(node, TOO_EXPANDED);
    if (node.anchor) sizes.set(node, size);
    return size;
  };
  sizeOf(root);
  return targets;
}

export function isMergeKey(key: unknown): boolean {
  return isScalar(key) && typeof key.value === "symbol";
}
