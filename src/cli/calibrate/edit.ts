// Changes values in a YAML file, and keeps its comments, its order and all else that it says.

import { isDeepStrictEqual } from "node:util";
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, type Node, visit, type YAMLMap } from "yaml";
import { parseYaml } from "../../base/document.js";
import type { Source } from "../../base/read.js";

type Path = (string | number)[];

/** What `init` writes beside a guess. */
const DOUBT = /^ Check: /;

export class YamlEditor {
  readonly #document: Document;
  readonly #isCrlf: boolean;

  constructor({ file, text }: Source) {
    this.#isCrlf = text.includes("\r\n");
    this.#document = parseYaml({ file, text: text.replaceAll("\r\n", "\n") }).document;
  }

  /** With aliases and merges resolved. */
  get(path: Path): unknown {
    return path.reduce((value, key) => value?.[key], this.#document.toJS({ maxAliasCount: -1 }));
  }

  /** Undefined removes the key. */
  set(path: Path, value: unknown): void {
    if (isDeepStrictEqual(this.get(path), value)) return;
    const [parent, key] = [this.#ownMap(path.slice(0, -1)), path.at(-1)!];
    const old = parent.get(key, true) as Node | undefined;
    if (old) this.#release(old, true);
    if (value === undefined) {
      this.#remove(parent, key);
      return;
    }
    const node = this.#document.createNode(value, { aliasDuplicateObjects: false });
    // A declaration and its labels have a line for each key.
    const depth = path[0] === "metrics" ? 3 - path.length : 0;
    visit(node, {
      Collection(_, inner, above) {
        inner.flow = isSeq(inner) || above.filter(isMap).length > depth || (path[0] !== "metrics" && path.length > 1);
      },
    });
    if (old?.comment && !DOUBT.test(old.comment)) node.comment = old.comment;
    if (old) node.commentBefore = old.commentBefore;
    parent.set(old ? key : this.#document.createNode(key), node);
    if (!old && path.length === 1) (parent.items.at(-1)!.key as Node).spaceBefore = true;
  }

  /** Key by key, so that the comments on what stays true stay too. */
  setMap(path: Path, value: Record<string, unknown>): void {
    const old = this.get(path);
    if (typeof old !== "object" || old === null) this.set(path, value);
    else for (const key of new Set([...Object.keys(value), ...Object.keys(old)])) this.set([...path, key], value[key]);
  }

  /** Takes away the mark of a guess, and the advice that came with it. */
  confirm(path: Path): void {
    this.set([...path, "guess"], undefined);
    const node = this.#document.getIn(path, true);
    if (!isNode(node)) return;
    visit(node, {
      Node(_, inner) {
        if (DOUBT.test(inner.comment ?? "")) inner.comment = undefined;
      },
    });
  }

  toString(): string {
    const text = this.#document.toString({ lineWidth: 0 });
    return this.#isCrlf ? text.replaceAll("\n", "\r\n") : text;
  }

  /** The map at `path`, made so that a change in it changes nothing else. */
  #ownMap(path: Path): YAMLMap {
    const node = path.length === 0 ? this.#document.contents : this.#ownMap(path.slice(0, -1)).get(path.at(-1), true);
    const isMerged = isMap(node) && node.items.some(({ key }) => isScalar(key) && key.source === "<<");
    if (isMap(node) && (!isMerged || path.length === 0)) {
      this.#release(node, false);
      if (node.items.length === 0) node.flow = false;
      return node;
    }
    const copy = this.#document.createNode(this.get(path) ?? {}, { aliasDuplicateObjects: false }) as YAMLMap;
    if (isNode(node)) this.#release(node, true);
    this.#document.setIn(path, copy);
    return copy;
  }

  /** Writes out the aliases of a node that is about to change. */
  #release(node: Node, isDeep: boolean): void {
    const anchored = new Set<unknown>(node.anchor ? [node] : []);
    if (isDeep) visit(node, { Node: (_, inner) => void (inner.anchor && anchored.add(inner)) });
    if (anchored.size === 0) return;
    const document = this.#document;
    visit(document, (_, alias) => {
      const target = isAlias(alias) ? alias.resolve(document) : undefined;
      return anchored.has(target) ? document.createNode(target!.toJS(document), { flow: true }) : undefined;
    });
  }

  /** A comment above the key is the user's, and goes to the next one. */
  #remove(parent: YAMLMap, key: string | number): void {
    const index = parent.items.findIndex((pair) => (isScalar(pair.key) ? pair.key.value : pair.key) === key);
    const [removed] = index < 0 ? [] : parent.items.splice(index, 1);
    const above = isNode(removed?.key) ? removed.key.commentBefore : undefined;
    const next = parent.items[index]?.key;
    if (above && isNode(next)) next.commentBefore = [above, next.commentBefore].filter(Boolean).join("\n");
    else if (above) parent.comment = [above, parent.comment].filter(Boolean).join("\n");
  }
}
