// One line of a scrape. What doesn't parse throws a SyntaxError.
import { parseFloat64 } from "../promql/floats.js";
import type { Labels } from "../promql/series.js";

export interface SampledSeries {
  name: string;
  /** Without the empty ones, as Prometheus stores them. */
  labels: Labels;
  value: number;
}

const METRIC_NAME = /[a-zA-Z_:][\w:]*/y;
const LABEL_NAME = /[a-zA-Z_]\w*/y;
const WORD = /[^ \t]+/y;

class Cursor {
  private at = 0;

  constructor(private readonly text: string) {}

  rest(): string {
    return this.text.slice(this.at).trim();
  }

  skip(character: string): boolean {
    this.skipBlanks();
    const isNext = this.text[this.at] === character;
    if (isNext) this.at++;
    return isNext;
  }

  match(pattern: RegExp): string | undefined {
    this.skipBlanks();
    pattern.lastIndex = this.at;
    const [found] = pattern.exec(this.text) ?? [];
    this.at += found?.length ?? 0;
    return found;
  }

  quoted(): string | undefined {
    if (!this.skip('"')) return undefined;
    const from = this.at;
    while (this.at < this.text.length && this.text[this.at] !== '"') this.at += this.text[this.at] === "\\" ? 2 : 1;
    if (this.at >= this.text.length) throw new SyntaxError("a quote is never closed");
    return unescapeText(this.text.slice(from, this.at++));
  }

  expected(what: string): never {
    const found = this.rest();
    throw new SyntaxError(
      `expected ${what}, and found ${found ? JSON.stringify(found.slice(0, 30)) : "the end of the line"}`,
    );
  }

  private skipBlanks(): void {
    while (this.text[this.at] === " " || this.text[this.at] === "\t") this.at++;
  }
}

function unescapeText(text: string): string {
  return text.replace(/\\([\\n"])/g, (_, character: string) => (character === "n" ? "\n" : character));
}

/** Undefined for a comment that is only a comment. */
export function parseComment(line: string): { keyword: string; name: string; text: string } | undefined {
  const cursor = new Cursor(line.slice(1));
  const keyword = cursor.match(/(?:HELP|TYPE)(?=[ \t])/y);
  if (!keyword) return undefined;
  const name = cursor.quoted() ?? cursor.match(METRIC_NAME) ?? cursor.expected("a metric name");
  return { keyword, name, text: unescapeText(cursor.rest()) };
}

export function parseSeries(line: string): SampledSeries {
  const cursor = new Cursor(line);
  let name = cursor.match(METRIC_NAME);
  const labels = new Map<string, string>();
  if (cursor.skip("{")) {
    while (!cursor.skip("}")) {
      const quotedName = cursor.quoted();
      const label = quotedName ?? cursor.match(LABEL_NAME) ?? cursor.expected("a label name");
      if (cursor.skip("=")) {
        if (labels.has(label)) throw new SyntaxError(`the label "${label}" is given twice`);
        labels.set(label, cursor.quoted() ?? cursor.expected("a quoted label value"));
      } else if (quotedName !== undefined && name === undefined) name = quotedName;
      else cursor.expected('"="');
      if (cursor.skip(",")) continue;
      if (!cursor.skip("}")) cursor.expected('"," or "}"');
      break;
    }
  }
  if (!name) cursor.expected("a metric name");
  const word = cursor.match(WORD) ?? cursor.expected("a value");
  const value = parseFloat64(word);
  if (value === undefined) throw new SyntaxError(`expected a value, and found ${JSON.stringify(word.slice(0, 30))}`);
  // A timestamp and an exemplar may follow.
  cursor.match(/-?\d[\d.e+]*/iy);
  if (cursor.rest() !== "" && !cursor.skip("#")) cursor.expected("the end of the line");
  return { name: name!, labels: Object.fromEntries([...labels].filter(([, text]) => text !== "")), value };
}
