import { ESCAPES } from "../promql/labels.js";
import { TemplateError } from "./ast.js";

const WORD = String.raw`[\p{L}\p{Nd}_]`;
const PATTERNS = {
  close: String.raw`[ \t\r\n]+-\}\}[ \t\r\n]*|\}\}`,
  space: String.raw`[ \t\r\n]+`,
  string: String.raw`"(?:[^"\\\n]|\\.)*"|${"`[^`]*`"}`,
  character: String.raw`'(?:[^'\\\n]|\\.)*'`,
  number: String.raw`(?:[-+]\.?|\.(?=\d)|(?=\d))(?:[eE][-+]|[\w.])*`,
  field: String.raw`\.${WORD}+`,
  variable: String.raw`\$${WORD}*`,
  word: `${WORD}+`,
  mark: ":=|[=|(),.]",
};
const KINDS = Object.keys(PATTERNS) as (keyof typeof PATTERNS)[];
const TOKEN = new RegExp(KINDS.map((kind) => `(${PATTERNS[kind]})`).join("|"), "yu");
const OPEN = /\{\{(-[ \t\r\n])?/g;
const COMMENT = /\/\*(?:(?!\*\/).)*\*\/(?:[ \t\r\n]-\}\}[ \t\r\n]*|\}\})/sy;

export interface Token {
  kind: Exclude<keyof typeof PATTERNS, "space"> | "text" | "open" | "end";
  text: string;
  at: number;
  /** Nothing separates it from the token before. */
  joined: boolean;
}

/** Comments are left out, and the white space that `{{-` and `-}}` trim. */
export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  let at = 0;
  const matchAt = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    return pattern.exec(source);
  };
  for (;;) {
    const open = matchAt(OPEN);
    let end = open?.index ?? source.length;
    while (open?.[1] && end > at && " \t\r\n".includes(source[end - 1]!)) end--;
    if (end > at) tokens.push({ kind: "text", text: source.slice(at, end), at, joined: false });
    if (!open) return [...tokens, { kind: "end", text: "", at: source.length, joined: false }];
    at = open.index + open[0].length;
    if (source.startsWith("/*", at)) {
      const comment = matchAt(COMMENT);
      if (!comment) throw new TemplateError("a comment must end with */}}", at, at + 2);
      at += comment[0].length;
      continue;
    }
    tokens.push({ kind: "open", text: "{{", at: open.index, joined: false });
    for (let previous = "space"; previous !== "close"; ) {
      const match = matchAt(TOKEN);
      if (!match && at === source.length)
        throw new TemplateError("this {{ is never closed", open.index, open.index + 2);
      if (!match) {
        const hint =
          source[at] === "}" ? "Close it with }}." : 'If it is part of a label\'s name, write: index $labels "name".';
        throw new TemplateError(`unexpected ${source[at]} inside {{ }}`, at, at + 1, hint);
      }
      const kind = KINDS.find((_, i) => match[i + 1] !== undefined)!;
      if (kind !== "space") tokens.push({ kind, text: match[0], at, joined: previous !== "space" });
      previous = kind;
      at += match[0].length;
    }
  }
}

/** The value of a string, character or number. As in Go, `1` is an int and `1.0` a float. */
export function tokenValue({ kind, text, at }: Token): string | number | bigint {
  const refuse = (why: string, hint?: string): never => {
    throw new TemplateError(`${text} is ${why}`, at, at + text.length, hint);
  };
  if (kind === "number") {
    const digits = text.replace(/(?<=\w)_(?=[\da-f])/gi, "").replace(/^[-+]/, "");
    const isInt = /^(0x[\da-f]+|0o?[0-7]*[0-7]|0b[01]+|0|[1-9]\d*)$/i.test(digits);
    if (!isInt && !/^(?=.*[.e])(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(digits)) refuse("not a number");
    const size = isInt ? BigInt(digits.replace(/^0(?=\d)/, "0o")) : Number(digits);
    return text.startsWith("-") ? -size : size;
  }
  const [quote, body] = [text[0]!, text.slice(1, -1)];
  if (quote === "`") return body.replaceAll("\r", "");
  const value = body.replace(
    /((?:\\x[\da-fA-F]{2}|\\[0-3][0-7]{2})+)|\\(u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|.)/g,
    (_, bytes, code) => {
      if (bytes)
        return Buffer.from(
          bytes
            .split("\\")
            .slice(1)
            .map((byte: string) => Number(`0${byte[0] === "x" ? "" : "o"}${byte}`)),
        ).toString();
      if (code.length > 1) return String.fromCodePoint(Number.parseInt(code.slice(1), 16));
      return code === quote
        ? quote
        : (ESCAPES.get(code) ??
            refuse(`not a valid string: \\${code} is no escape`, "Double the backslash, or use `backquotes`."));
    },
  );
  if (kind === "string") return value;
  return [...value].length === 1
    ? BigInt(value.codePointAt(0)!)
    : refuse("not one character", 'Write text in "double quotes".');
}
