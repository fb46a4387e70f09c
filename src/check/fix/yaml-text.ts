// Changes to YAML as splices of its text, so that all else, comments and layout too, stays as it was typed.

import type { Alias, Node, Pair, YAMLMap, YAMLSeq } from "yaml";
import {
  Document,
  isAlias,
  isCollection,
  isMap,
  isPair,
  isScalar,
  isSeq,
  parseAllDocuments,
  Scalar,
  visit,
} from "yaml";
import type { Place } from "../../base/problem.js";

export interface Splice {
  from: number;
  to: number;
  text: string;
}

/** The file isn't laid out in a way that this change can be made to, as when its part is in base64. */
export class CannotEdit extends Error {}

export function expected<T>(value: unknown, isKind: (value: unknown) => value is T): T {
  if (isKind(value)) return value;
  throw new CannotEdit();
}

/** A mapping or a list inside a new item that is written on one line. */
export class Inline {
  constructor(readonly value: object) {}
}

export class YamlText {
  readonly #lineStarts: number[];
  readonly #pairs = new Map<number, { map: YAMLMap; pair: Pair }>();
  readonly #items = new Map<number, { list: YAMLSeq; index: number; item: unknown }>();
  /** Each anchored node that is in use, with its first alias. */
  readonly #shared = new Map<Node, Alias>();

  constructor(readonly text: string) {
    this.#lineStarts = [...`\n${text}`.matchAll(/\n|\r(?!\n)/g)].map(({ index }) => index);
    this.#index(0, text.length);
  }

  /** A ConfigMap's files are blocks of text. Each is YAML as it stands, only indented. */
  #index(from: number, to: number): void {
    const part = "\n".repeat(from) + this.text.slice(from, to);
    for (const document of parseAllDocuments(part, { schema: "failsafe", uniqueKeys: false })) {
      const anchors = new Map<string, Node>();
      visit(document, (_, node) => {
        const target = isAlias(node) && anchors.get(node.source);
        if (target && !this.#shared.has(target)) this.#shared.set(target, node);
        if ((isScalar(node) || isCollection(node)) && node.anchor) anchors.set(node.anchor, node);
      });
      visit(document, {
        Map: (_, map) => {
          for (const pair of map.items) if (isScalar(pair.key)) this.#pairs.set(pair.key.range![0], { map, pair });
        },
        Seq: (_, list) => {
          for (const [index, item] of list.items.entries())
            if (!isPair(item)) this.#items.set((item as Node).range![0], { list, index, item });
        },
        Scalar: (_, { type, range, value }) => {
          if (type === "BLOCK_LITERAL" && /^(groups|route|rule_files):/m.test(String(value)))
            this.#index(this.text.indexOf("\n", range![0]), range![1]);
        },
      });
    }
  }

  offsetOf({ line = 0, column = 1 }: Place): number {
    return this.#lineStarts[line - 1]! + column - 1;
  }

  /** The entry whose key is at this place. */
  entryAt(place: Place): { map: YAMLMap; pair: Pair } | undefined {
    return this.#pairs.get(this.offsetOf(place));
  }

  itemAt(place: Place): { list: YAMLSeq; index: number; item: unknown } | undefined {
    return this.#items.get(this.offsetOf(place));
  }

  /** What is edited under an anchor changes there alone: its aliases may serve alerts that no run shows. */
  with(splices: Splice[]): string {
    const text = this.#spliced(splices);
    if (this.#shared.size === 0) return text;
    const now = [...new YamlText(text).#shared.keys()];
    const isChanged = (node: Node): boolean =>
      !now.some((one) => one.anchor === node.anchor && JSON.stringify(one) === JSON.stringify(node));
    // An alias that was itself replaced needs nothing, if it was the only one.
    const changed = [...this.#shared].filter(
      ([node]) => isChanged(node) && now.some(({ anchor }) => anchor === node.anchor),
    );
    return this.#spliced([...splices, ...changed.flatMap(([node, alias]) => this.#handOn(node, alias))]);
  }

  /** The first alias takes over the anchor, with the value that it had. */
  #handOn(node: Node, alias: Alias): Splice[] {
    visit(node, (_, inner) => {
      if (isAlias(inner) || (inner !== node && (inner as Node | null)?.anchor)) throw new CannotEdit();
    });
    const name = `&${node.anchor}`;
    const at = this.text.lastIndexOf(name, node.range![0]);
    const json = JSON.stringify(node);
    const value = json.includes("\\n") ? json : oneLine(JSON.parse(json), true);
    return [
      { from: this.text[at - 1] === " " ? at - 1 : at, to: at + name.length, text: "" },
      { from: alias.range![0], to: alias.range![1], text: `${name} ${value}` },
    ];
  }

  #spliced(splices: Splice[]): string {
    const lineEnd = /\r\n?|\n/.exec(this.text)?.[0] ?? "\n";
    return splices
      .toSorted((a, b) => b.from - a.from)
      .reduce(
        (all, { from, to, text }) => all.slice(0, from) + text.replaceAll("\n", lineEnd) + all.slice(to),
        this.text,
      );
  }

  /** A scalar keeps its quotes, and an alias gives way to the value. */
  replace(node: unknown, value: unknown, inFlow = false): Splice {
    if (isAlias(node)) return { from: node.range![0], to: node.range![1], text: oneLine(value, inFlow) };
    const { range, type } = expected(node, isScalar);
    const isQuoted = type === "QUOTE_DOUBLE" || type === "QUOTE_SINGLE";
    const scalar = isQuoted && typeof value === "string" ? Object.assign(new Scalar(value), { type }) : value;
    const text = type === "QUOTE_DOUBLE" ? JSON.stringify(value) : oneLine(scalar, inFlow);
    const isEmpty = range![0] === range![1];
    return { from: range![0], to: this.#end(node), text: isEmpty ? ` ${text}` : text };
  }

  replaceEntry(pair: Pair, key: string, value: unknown): Splice {
    return { from: (pair.key as Node).range![0], to: this.#end(pair), text: `${key}: ${oneLine(value, true)}` };
  }

  /** A new key follows the key `after`, or else the last. */
  set(map: YAMLMap, key: string, value: unknown, after?: string): Splice {
    const old = pairOf(map, key);
    if (old) return this.replace(old.value, value, map.flow);
    const last = pairOf(map, after) ?? map.items.at(-1);
    if (!last) throw new CannotEdit();
    const end = this.#end(last.value ?? last.key);
    const entry = this.#isJson() ? `"${key}": ${JSON.stringify(value)}` : `${key}: ${oneLine(value, map.flow)}`;
    if (map.flow) return insertion(end, `, ${entry}`);
    return insertion(this.#lineEnd(end), `\n${" ".repeat(this.#column((last.key as Node).range![0]))}${entry}`);
  }

  /** Adds to the list under a key, which may be missing or empty. Without `index`, at its end. */
  add(map: YAMLMap, key: string, value: unknown, index?: number): Splice {
    const list = pairOf(map, key)?.value;
    const isEmpty = !isSeq(list) || list.items.length === 0;
    if (isEmpty && !map.flow && typeof value === "object") return this.#startList(map, key, value);
    if (!isSeq(list)) return this.set(map, key, [value]);
    const next = list.items[index ?? list.items.length] as Node | undefined;
    const last = list.items.at(-1);
    if (list.flow) {
      const item = this.#isJson() ? JSON.stringify(value, plain) : oneLine(value, true);
      if (next) return insertion(next.range![0], `${item}, `);
      return last ? insertion(this.#end(last), `, ${item}`) : insertion(list.range![0] + 1, item);
    }
    const indent = " ".repeat(this.#column(list.range![0]));
    const lines = itemLines(value, indent);
    const isSpaced =
      list.items.length > 1 && /\n\s*\n/.test(this.text.slice(this.#end(list.items.at(-2)), (last as Node).range![0]));
    if (!next) return insertion(this.#lineEnd(this.#end(last)), `${isSpaced ? "\n" : ""}\n${lines}`);
    // The comments above an item stay with it.
    const previous = index === 0 ? pairOf(map, key)!.key : list.items[index! - 1];
    return insertion(this.#lineEnd(this.#end(previous)), `\n${lines}`);
  }

  /** At the end of the list that holds the item at this place. */
  addBeside(place: Place, value: unknown): Splice {
    const list = this.itemAt(place)?.list;
    const entry = [...this.#pairs.values()].find(({ pair }) => pair.value === list);
    if (!entry) throw new CannotEdit();
    return this.add(entry.map, String(entry.pair.key), value);
  }

  /** In place of `[]` or of nothing. A comment after the key stays there. */
  #startList(map: YAMLMap, key: string, value: unknown): Splice {
    const own = pairOf(map, key);
    const pair = own ?? map.items.at(-1)!;
    const indent = " ".repeat(this.#column((pair.key as Node).range![0]));
    const [end, lines] = [this.#end(pair), itemLines(value, `${indent}  `)];
    const to = this.#lineEnd(end);
    if (!own) return insertion(to, `\n${indent}${key}:\n${lines}`);
    return {
      from: (own.key as Node).range![1],
      to,
      text: `:${this.text.slice(end, to).replace(/^#/, " #")}\n${lines}`,
    };
  }

  /** Of an entry or an item. Comments inside it go with it. */
  remove(from: YAMLMap | YAMLSeq, index: number): Splice {
    const [before, own, next] = [index - 1, index, index + 1].map((i) => from.items[i]);
    const startOf = (one: unknown): number => ((isPair(one) ? one.key : one) as Node).range![0];
    const end = this.#end(own);
    if (from.flow) {
      const start = next || !before ? startOf(own) : this.#end(before);
      return { from: start, to: next ? startOf(next) : end, text: "" };
    }
    const start = isSeq(from) ? this.text.lastIndexOf("-", startOf(own) - 1) : startOf(own);
    const lineStart = start - this.#column(start);
    if (this.text.slice(lineStart, start).trim() !== "") {
      if (!next) throw new CannotEdit();
      return { from: start, to: startOf(next), text: "" };
    }
    const lineEnd = this.#lineEnd(end);
    return { from: lineStart, to: lineEnd + /^\r?\n?/.exec(this.text.slice(lineEnd))![0].length, text: "" };
  }

  /** Just past its last character. */
  #end(node: unknown): number {
    if (isPair(node)) return this.#end(node.value ?? node.key);
    if (isCollection(node) && !node.flow) return this.#end(node.items.at(-1));
    const [from, to] = (node as Node).range!;
    return from + this.text.slice(from, to).trimEnd().length;
  }

  #lineEnd(offset: number): number {
    return offset + this.text.slice(offset).search(/[\r\n]|$/);
  }

  #column(offset: number): number {
    return offset - this.#lineStarts.findLast((start) => start <= offset)!;
  }

  #isJson(): boolean {
    return /^\s*\{\s*"/.test(this.text);
  }
}

export function pairOf(map: YAMLMap, key: string | undefined): Pair | undefined {
  return map.items.find((pair) => isScalar(pair.key) && pair.key.value === key);
}

/** As it must be typed inside this scalar's quotes. */
export function escapedFor({ type }: Scalar, text: string): string {
  if (type === "QUOTE_DOUBLE") return JSON.stringify(text).slice(1, -1);
  return type === "QUOTE_SINGLE" ? text.replaceAll("'", "''") : text;
}

export const mapOf = (node: unknown): YAMLMap => expected(node, isMap) as YAMLMap;

const itemLines = (value: unknown, indent: string): string =>
  documentOf([value])
    .toString({ lineWidth: 0 })
    .trimEnd()
    .replace(/^(?=.)/gm, indent);

const insertion = (at: number, text: string): Splice => ({ from: at, to: at, text });

const plain = (_: string, value: unknown): unknown => (value instanceof Inline ? value.value : value);

/** Go reads YAML 1.1, in which more words need quotes. */
export function documentOf(value: unknown): Document {
  const document = new Document(null, { compat: "yaml-1.1", aliasDuplicateObjects: false });
  document.contents = document.createNode(value, (_, one) =>
    one instanceof Inline ? document.createNode(one.value, { flow: true }) : one,
  );
  return document;
}

function oneLine(value: unknown, inFlow = false): string {
  const options = {
    lineWidth: 0,
    collectionStyle: inFlow || (typeof value === "object" && !isScalar(value)) ? "flow" : "any",
    flowCollectionPadding: false,
    blockQuote: false,
  } as const;
  const folded = JSON.parse(JSON.stringify(value, plain), (_, one) =>
    typeof one === "string" ? one.trim().replace(/\n\s*/g, " ") : one,
  );
  const own = isScalar(value) ? Object.assign(value, { value: folded }) : folded;
  return inFlow
    ? documentOf([own]).toString(options).trimEnd().slice(1, -1)
    : documentOf(own).toString(options).trimEnd();
}
