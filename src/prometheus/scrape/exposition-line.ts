// One line of a scrape. What doesn't parse throws a SyntaxError.
import { nameCharacter, ODD_BREAKS, ODD_CHARACTER, ODD_SPACES } from "../../base/odd-characters.js";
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

const MAY_BE_DAMAGED = new RegExp(`[${ODD_SPACES}${ODD_BREAKS}]|\\r[^\\r]|^(?:\`\`\`|~~~)`);
const JOINED_LINES = new RegExp(`[\\r${ODD_BREAKS}](?=#|[\\w:]*\\{|[\\w:]+[ \\t]+(?:[-+.\\d]|NaN))`);
const GAP = `[ \\t${ODD_SPACES}]`;
const METADATA = new RegExp(`^${GAP}*#${GAP}*(?:HELP${GAP}+\\S+${GAP}?|TYPE${GAP}.*)`);

/** Throws for what would hide a line in a comment, or be trimmed away though Prometheus refuses it. */
export function refuseDamaged(line: string): void {
  if (!MAY_BE_DAMAGED.test(line)) return;
  if (/^(```|~~~)/.test(line)) throw new SyntaxError("this line is a Markdown code fence");
  const isComment = line.trimStart().startsWith("#");
  const bare = isComment ? line : line.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?/gs, '""');
  const [end] = JOINED_LINES.exec(bare) ?? [];
  if (end) throw new SyntaxError(`its lines end in ${nameCharacter(end)}, and Prometheus needs a line feed`);
  const [odd] = ODD_CHARACTER.exec(isComment ? (METADATA.exec(line)?.[0] ?? line.split("#")[0]!) : bare) ?? [];
  if (odd) throw new SyntaxError(`it has ${nameCharacter(odd)}`);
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
