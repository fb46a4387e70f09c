// Changes values in a YAML file, and keeps its comments, its order and all else that it says.

import { isDeepStrictEqual } from "node:util";
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, type Node, visit, type YAMLMap } from "yaml";
import { parseYaml } from "../../base/document.js";
import type { Source } from "../../base/read.js";

type Path = (string | number)[];

/** What `init` writes beside a guess. */
const DOUBT = /^ Check: /;

const joined = (...comments: (string | null | undefined)[]): string | undefined =>
  comments.filter(Boolean).join("\n") || undefined;

const indexOf = (map: YAMLMap, key: string | number): number =>
  map.items.findIndex((pair) => (isScalar(pair.key) ? pair.key.value : pair.key) === key);

/** The user's, on a node and all that it holds. */
function commentsOf(node: Node): string[] {
  const all = [node.commentBefore, ...commentsInside(node), node.comment];
  return all.filter((comment): comment is string => !!comment && !DOUBT.test(comment));
}

function commentsInside(node: Node): string[] {
  const parts = isMap(node) ? node.items.flatMap(({ key, value }) => [key, value]) : isSeq(node) ? node.items : [];
  return parts.filter(isNode).flatMap(commentsOf);
}

/** When a map ends in a comment, the parser gives it the next key's comment too. This gives that back. */
function restoreHeadings(document: Document, text: string): void {
  visit(document, {
    Map(_, { items }) {
      for (const [i, { key }] of items.entries()) {
        if (i === 0 || !isScalar(key) || !key.range || key.commentBefore) continue;
        const above = text.slice(0, key.range[0]).split("\n");
        const start = `${above.pop()}#`;
        const lines = above.splice(above.findLastIndex((line) => line !== "" && !line.startsWith(start)) + 1);
        const heading = lines
          .map((line) => line && (line.slice(start.length) || " "))
          .join("\n")
          .replace(/^\n+|\n+$/g, "");
        for (let last = items[i - 1]!.value; heading && isMap(last); last = last.items.at(-1)?.value) {
          const comment = last.comment?.replace(/\n+$/, "");
          if (!comment?.endsWith(heading)) continue;
          last.comment = comment.slice(0, -heading.length).replace(/\n+$/, "") || undefined;
          Object.assign(key, { commentBefore: heading, spaceBefore: lines[0] === "" });
          break;
        }
      }
    },
  });
}

export class YamlEditor {
  readonly #document: Document;
  readonly #isCrlf: boolean;

  /** Every path starts at `base`. */
  constructor(
    { file, text }: Source,
    private readonly base: Path = [],
  ) {
    this.#isCrlf = text.includes("\r\n");
    const plain = text.replaceAll("\r\n", "\n");
    this.#document = parseYaml({ file, text: plain }).document;
    restoreHeadings(this.#document, plain);
  }

  /** With aliases and merges resolved. */
  get(path: Path): unknown {
    return this.#valueAt([...this.base, ...path]);
  }

  #valueAt(path: Path): unknown {
    return path.reduce((value, key) => value?.[key], this.#document.toJS({ maxAliasCount: -1 }));
  }

  /** Undefined removes the key. */
  set(path: Path, value: unknown): void {
    if (isDeepStrictEqual(this.get(path), value)) return;
    const [parent, key] = [this.#ownMap([...this.base, ...path.slice(0, -1)]), path.at(-1)!];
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
    const kept = old ? joined(old.commentBefore, ...commentsInside(old)) : undefined;
    if (isScalar(node) || (node as YAMLMap).flow) this.#putAbove(parent, key, kept);
    else node.commentBefore = kept;
    parent.set(old ? key : this.#document.createNode(key), node);
    if (!old && path.length === 1) (parent.items.at(-1)!.key as Node).spaceBefore = true;
  }

  /** Key by key, so that the comments on what stays true stay too. */
  setMap(path: Path, value: Record<string, unknown>): void {
    const old = this.get(path);
    if (typeof old !== "object" || old === null) this.set(path, value);
    else
      for (const key of new Set([...Object.keys(value), ...Object.keys(old)])) {
        if (key === "labels" && value.labels) this.setMap([...path, key], value.labels as Record<string, unknown>);
        else this.set([...path, key], value[key]);
      }
  }

  /** Takes away the mark of a guess, and the advice that came with it. */
  confirm(path: Path): void {
    this.set([...path, "guess"], undefined);
    const node = this.#document.getIn([...this.base, ...path], true);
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
      if (node.items.length === 0 || (path.length > 0 && path.length <= this.base.length)) node.flow = false;
      return node;
    }
    const copy = this.#document.createNode(this.#valueAt(path) ?? {}, { aliasDuplicateObjects: false }) as YAMLMap;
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

  #putAbove(parent: YAMLMap, key: string | number, comment: string | undefined): void {
    const node = parent.items[indexOf(parent, key)]?.key;
    if (comment && isNode(node)) node.commentBefore = joined(node.commentBefore, comment);
  }

  /** The user's comments on the key go to the next one. */
  #remove(parent: YAMLMap, key: string | number): void {
    const index = indexOf(parent, key);
    const [removed] = index < 0 ? [] : parent.items.splice(index, 1);
    const above = removed && joined(...[removed.key, removed.value].filter(isNode).flatMap(commentsOf));
    const next = parent.items[index]?.key;
    if (above && isNode(next)) next.commentBefore = joined(above, next.commentBefore);
    else if (above) parent.comment = joined(above, parent.comment);
  }
}
