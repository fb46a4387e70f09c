// Alertmanager has two grammars for matchers. Where the classic one accepts a line, its reading wins.
import { PromqlError } from "../../promql/error.js";
import { type Matcher, matcher } from "../../promql/matchers.js";
import { readString } from "../../promql/syntax/literals.js";

type Triple = [name: string, op: Matcher["op"], value: string];

const OP = "(=~|!~|!=|=)";

const CLASSIC_ITEM = /(?:"(?:\\,*[^,]?|[^"\\])*"?|\\[^,]?|[^,"\\])*/y;
const CLASSIC_HEAD = new RegExp(String.raw`^[\t\n\f\r ]*([a-zA-Z_:][\w:]*)[\t\n\f\r ]*${OP}[\t\n\f\r ]*`);
const CLASSIC_VALUE = /^(?:"(?:\\.|[^"\\])*"|(?:\\.|[^"\\])*\\?)$/s;

const WORD = String.raw`\s*("(?:\\.|[^"\\\n])*"|[^\s{}!=~,\\"'\x60]+)\s*`;
const UTF8_ITEM = new RegExp(`${WORD}${OP}${WORD}(?:,|$)`, "gsy");

/** The matchers of one line, such as `{a="b", c=~"d.*"}`. Throws a SyntaxError if Alertmanager would refuse it. */
export function parseMatchers(line: string): Matcher[] {
  let failure = new SyntaxError('expected name="value", with one of =, !=, =~ and !~');
  for (const grammar of [classic, utf8]) {
    try {
      const triples = grammar(line);
      if (triples) return triples.map((triple) => matcher(...triple, false));
    } catch (error) {
      if (!(error instanceof SyntaxError || error instanceof PromqlError)) throw error;
      failure = new SyntaxError(error.message);
    }
  }
  throw failure;
}

function classic(line: string): Triple[] | undefined {
  const list = line.replace(/^\{/, "").replace(/\}$/, "");
  const triples: Triple[] = [];
  for (let at = 0; at < list.length; at = CLASSIC_ITEM.lastIndex + 1) {
    CLASSIC_ITEM.lastIndex = at;
    const typed = CLASSIC_ITEM.exec(list)![0];
    const isLast = CLASSIC_ITEM.lastIndex === list.length;
    const item = isLast ? typed.trim() : typed.replace(/(?<![\t\n\f\r ])[\t\n\f\r ]+$/, "");
    if (isLast && item === "") break;
    const head = CLASSIC_HEAD.exec(item);
    const value = item.slice(head?.[0].length);
    if (!head || !CLASSIC_VALUE.test(value)) return undefined;
    const bare = value.startsWith('"') ? value.slice(1, -1) : value;
    triples.push([
      head[1]!,
      head[2] as Triple[1],
      bare.replace(/\\([n"\\])/g, (_, char) => (char === "n" ? "\n" : char)),
    ]);
  }
  return triples;
}

function utf8(line: string): Triple[] | undefined {
  const list = line
    .trim()
    .replace(/^\{(.*)\}$/s, "$1")
    .trim();
  const found = [...list.matchAll(UTF8_ITEM)];
  if (found.reduce((length, [item]) => length + item.length, 0) < list.length) return undefined;
  const read = (word: string): string => (word.startsWith('"') ? readString(word, { from: 0, to: 0 }) : word);
  return found.map(([, name, op, value]) => [read(name!), op as Triple[1], read(value!)]);
}
