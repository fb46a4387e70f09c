// js-yaml's values carry no positions, so these come from the events that it reports while parsing.
import type { State } from "js-yaml";
import type { Path } from "../../base/document.js";

export interface YamlSpan {
  from: number;
  to: number;
}

export type Listener = (event: "open" | "close", state: State) => void;

interface Node extends YamlSpan {
  value: unknown;
  children: Node[];
}

interface Entry {
  key: Node;
  node: Node;
}

const BEFORE_CONTENT = /(?:\s+|#.*|[&!]\S*)*/y;
const COLON = /(?:\s|#.*)*:/y;

/** What stands for one character of the value, leaving white space aside: folding and indentation change only that. */
const CHARACTER: Record<string, RegExp> = {
  '"': /\\(?:x..|u.{4}|U.{8}|.)|\S/gs,
  "'": /''|\S/g,
};
const ESCAPED_SPACE = /^\\(?:[\sntrvf_LP]|(?:x|u00)(?:0[9a-dA-D]|20|[aA]0))$/;

export class YamlSpans {
  private readonly root: Node = { from: 0, to: 0, value: undefined, children: [] };

  constructor(
    private readonly text: string,
    parse: (listener: Listener) => unknown,
  ) {
    const open = [this.root];
    const anchors = new Map<string, Node>();
    this.root.value = parse((event, state) => {
      if (event === "open") {
        BEFORE_CONTENT.lastIndex = state.position;
        const from = state.position + (BEFORE_CONTENT.exec(text)?.[0].length ?? 0);
        open.push({ from, to: from, value: undefined, children: [] });
        return;
      }
      let node: Node = { ...open.pop()!, to: state.position, value: state.result };
      // A value is first tried as a key, which reports it twice.
      if (node.children.length === 1 && node.children[0]!.value === node.value) node = node.children[0]!;
      const { anchor } = state as State & { anchor: string | null };
      if (anchor !== null) anchors.set(anchor, node);
      const alias = node.children.length === 0 && text[node.from] === "*";
      const target = alias ? anchors.get(text.slice(node.from + 1, node.to).split(/\s/)[0]!) : undefined;
      open.at(-1)!.children.push(target ?? node);
    });
  }

  entry(path: Path): YamlSpan {
    return this.find(path).key;
  }

  isQuoted(path: Path): boolean {
    return this.text[this.find(path).node.from]! in CHARACTER;
  }

  inside(path: Path, { from, to }: YamlSpan): YamlSpan {
    const { key, node } = this.find(path);
    if (typeof node.value !== "string" || node.value.trim() === "") return key;
    const visible = (end: number): number => String(node.value).slice(0, end).replace(/\s/g, "").length;
    const characters = this.charactersOf(node);
    const first = characters[visible(from)] ?? characters.at(-1) ?? key;
    const last = characters[visible(to) - 1] ?? first;
    return { from: first.from, to: Math.max(first.to, last.to) };
  }

  private charactersOf({ from, to }: YamlSpan): YamlSpan[] {
    const style = this.text[from]!;
    const start = "|>".includes(style) ? this.text.indexOf("\n", from) : from + Number(style in CHARACTER);
    return [...this.text.slice(start, to).matchAll(CHARACTER[style] ?? /\S/g)]
      .filter(([typed]) => !ESCAPED_SPACE.test(typed))
      .map((match) => ({ from: start + match.index, to: start + match.index + match[0].length }));
  }

  private find(path: Path): Entry {
    let found: Entry = { key: this.root, node: this.root };
    for (const step of path) {
      const next = Array.isArray(found.node.value) ? itemOf(found.node, Number(step)) : this.pairOf(found.node, step);
      if (!next) return { key: found.key, node: this.root };
      found = next;
    }
    return found;
  }

  private pairOf({ children }: Node, name: PropertyKey): Entry | undefined {
    const merged: Node[] = [];
    for (let i = 0; i < children.length; i++) {
      const key = children[i]!;
      COLON.lastIndex = key.to;
      const node = COLON.test(this.text) ? (children[++i] ?? key) : key;
      if (String(key.value) === name) return { key, node };
      if (key.value === "<<") merged.push(...(Array.isArray(node.value) ? node.children : [node]));
    }
    const source = merged.find(({ value }) => typeof value === "object" && value && Object.hasOwn(value, name));
    return source && this.pairOf(source, name);
  }
}

function itemOf({ value, children }: Node, index: number): Entry | undefined {
  // An empty item may have no event of its own.
  const items = value as unknown[];
  if (items.length === children.length) return children[index] && { key: children[index], node: children[index] };
  if (items[index] === null) return undefined;
  const position = items.slice(0, index).filter((item) => item !== null).length;
  const node = children.filter((child) => child.value !== null)[position];
  return node && { key: node, node };
}
