import { createRequire } from "node:module";
import type { RE2JS } from "re2js";
import { memo } from "../../base/memo.js";

/** A regular expression with the syntax and meaning of Go's. */
export interface Regex {
  test(text: string): boolean;
  /** `template` with `$1` and `${name}` filled in from the first match, if there is one. */
  expand(text: string, template: string): string | undefined;
  replaceAll(text: string, template: string): string;
}

interface Match {
  start: number;
  end: number;
  group(name: string): string | null | undefined;
}

type Finder = (text: string, from: number) => Match | undefined;

const PLAIN_ATOM = String.raw`[\w :/,=@#%&~<>!;'"-]|\.|\\[dwDW]|\\[.\\/()[\]{}|*+?^$]|\[\^?-?(?:a-z|A-Z|a-f|\d-\d|[\w :/,.+*@=|]|\\[dw.])+-?\]`;
const PLAIN_TOKEN = new RegExp(
  String.raw`(?:${PLAIN_ATOM})(?:(?:[*+?]|\{\d\d?(?:,\d?\d?)?\})\??)?|\((?:\?:)?(?!\|)|(?<![?|(])\)\?|[)|^$]`,
  "gy",
);
const LONGEST_PLAIN_TEXT = 200;

/**
 * re2js is slow to load, and most patterns don't need it. These mean the same to JavaScript, and repeat no group and
 * make so few choices that backtracking stays cheap on a short text.
 */
function plainPattern(source: string, dotAll: boolean): string | undefined {
  const tokens = source.length > 2000 ? [] : (source.match(PLAIN_TOKEN) ?? []);
  if (tokens.join("") !== source) return undefined;
  const count = (kind: RegExp): number => tokens.filter((token) => kind.test(token)).length;
  const repeats = count(/[^\\][*+]\??$|,\d*\}\??$|^\\\\./);
  const choices = count(/\?$/) + count(/^\(/) * Math.log2(1 + count(/^\|$/));
  if (repeats * Math.log2(LONGEST_PLAIN_TEXT) + choices > 24) return undefined;
  return tokens.map((token) => token.replace(/^\./, dotAll ? "[^]" : "[^\\n]")).join("");
}

function nativeFinder(source: string, anchored: boolean, dotAll: boolean): Finder | undefined {
  const pattern = plainPattern(source, dotAll);
  if (pattern === undefined) return undefined;
  let regex: RegExp;
  try {
    regex = new RegExp(pattern, "gu");
    if (anchored) regex = new RegExp(`^(?:${pattern})$`, "gu");
  } catch {
    return undefined; // RE2 has the last word on what is valid.
  }
  return (text, from) => {
    regex.lastIndex = from;
    const found = regex.exec(text);
    return found ? { start: found.index, end: regex.lastIndex, group: (name) => found[groupNumber(name)] } : undefined;
  };
}

function re2Finder(source: string, anchored: boolean, dotAll: boolean): Finder {
  const engine: typeof RE2JS = createRequire(import.meta.url)("re2js").RE2JS;
  let regex: RE2JS;
  try {
    regex = engine.compile(source, dotAll ? engine.DOTALL : 0);
  } catch (error) {
    throw new SyntaxError((error as Error).message);
  }
  const names = new Map(Object.entries<number>(regex.namedGroups()));
  return (text, from) => {
    const found = regex.matcher(text);
    if (!(anchored ? from === 0 && found.matches() : found.find(from))) return undefined;
    const group = (name: string): string | null => {
      const number = names.get(name) ?? groupNumber(name);
      return number >= 0 && number <= regex.groupCount() ? found.group(number) : null;
    };
    return { start: found.start(), end: found.end(), group };
  };
}

function groupNumber(name: string): number {
  return /^(0|[1-9]\d*)$/.test(name) ? Number(name) : -1;
}

function fill(template: string, match: Match): string {
  return template.replace(/\$(?:\$|([\p{L}\p{Nd}_]+)|\{([\p{L}\p{Nd}_]+)\})/gu, (whole, bare, braced) =>
    whole === "$$" ? "$" : (match.group(bare ?? braced) ?? ""),
  );
}

function replaceAll(find: Finder, text: string, template: string): string {
  let result = "";
  let copied = 0;
  for (let from = 0; from <= text.length; ) {
    const match = find(text, from);
    if (!match) break;
    result += text.slice(copied, match.start);
    // Go ignores an empty match that touches the match before it.
    if (match.end > copied || match.start === 0) result += fill(template, match);
    copied = match.end;
    from = Math.max(match.end, from + ((text.codePointAt(from) ?? 0) > 0xffff ? 2 : 1));
  }
  return result + text.slice(copied);
}

function compile(source: string, anchored: boolean, dotAll: boolean): Regex {
  const native = nativeFinder(source, anchored, dotAll);
  let re2 = native ? undefined : re2Finder(source, anchored, dotAll);
  const find: Finder = (text, from) => {
    if (native && text.length <= LONGEST_PLAIN_TEXT) return native(text, from);
    re2 ??= re2Finder(source, anchored, dotAll);
    return re2(text, from);
  };
  return {
    test: memo((text) => find(text, 0) !== undefined),
    expand(text, template) {
      const match = find(text, 0);
      return match && fill(template, match);
    },
    replaceAll: (text, template) => replaceAll(find, text, template),
  };
}

const compiled = new Map<string, Regex>();

/** Throws a SyntaxError if RE2 would refuse `source`. */
export function compileRegex(source: string, { anchored = true, dotAll = true } = {}): Regex {
  return memo(() => compile(source, anchored, dotAll), compiled)(`${anchored} ${dotAll} ${source}`);
}
