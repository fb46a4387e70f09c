import { parser } from "@prometheus-io/lezer-promql";
import type { Selector } from "./ast.js";
import { PromqlError } from "./error.js";
import { matcher } from "./matchers.js";
import { readSelector } from "./syntax/selectors.js";

/** The selectors in an expression that we can't parse whole. Where its braces are beyond us too, a name stands alone. */
export function mentionedSelectors(text: string): Selector[] {
  const found: Selector[] = [];
  for (const { 0: written, 1: name, index: from } of text.replace(COMMENT, "$1").matchAll(MENTION)) {
    if (!name && !written.startsWith("{")) continue;
    const span = { from, to: from + written.length };
    try {
      const node = parser.configure({ strict: true }).parse(written).topNode.getChild("VectorSelector");
      if (node) found.push(readSelector(node, { text: written, major: 3 }));
    } catch (error) {
      if (!(error instanceof PromqlError || error instanceof SyntaxError)) throw error;
      if (name)
        found.push({
          kind: "selector",
          name,
          matchers: [{ ...matcher("__name__", "=", name), ...span }],
          offset: 0,
          ...span,
        });
    }
  }
  return found;
}

const STRING = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`/.source;
const BRACES = `\\{(?:${STRING}|[^}"'\`])*\\}`;
const COMMENT = new RegExp(`(${STRING})|#.*`, "g");
const MENTION = new RegExp(`${STRING}|\\d[\\w.]*|([a-zA-Z_:][\\w:]*)(?:\\s*${BRACES})?|${BRACES}`, "g");
