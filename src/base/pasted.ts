// What pasting does to YAML and JSON. A parser blames the indentation for it, or reads something else without a word.
import { nameCharacter, ODD_BREAKS, ODD_CHARACTER, ODD_SPACES } from "./odd-characters.js";
import { InputError, type Place, type Problem } from "./problem.js";

/** A problem at an offset in the text. */
export interface Damage {
  from: number;
  problem: Problem;
}

export interface YamlLine {
  from: number;
  text: string;
  /** The column of the key or the dash whose scalar was the last thing before this line, or Infinity. */
  scalarColumn: number;
}

const ODD = `[${ODD_SPACES}]`;
const GAP = `[ ${ODD_SPACES}]{0,80}`;
const KEY = "[a-z_][\\w.-]{0,80}";

/** Where an odd space would become part of a key or of a one-word value. Prose may hold any. */
const MISREAD = new RegExp(
  [
    `^ *-?${ODD}`,
    `(?:^[ -]*|[{,] *)(?:${ODD}${GAP}${KEY}:|${KEY}(?:${ODD}:|:${ODD}))`,
    `(?:^[ -]*|[{,] *)(?!summary|description|title|text|message|about|reason)${KEY}: +` +
      `(?:${ODD}${GAP}[\\w.-]+${GAP}|[\\w.-]*${ODD}${GAP})(?:$|[,}#])`,
  ].join("|"),
);

/** Of a longer line, only the start is searched, as the patterns are not linear. */
const LONGEST = 500;

const FENCE = /^ {0,3}(?:```|~~~)/;
const ENTRY = /^( *(?:- +)*)(?:((?:"[^"]*"|'[^']*'|[^\s"'#[{].*?)):(?:[ \t]+|$))?(?:[&!]\S* *)*(.?)/;
const QUOTED_OR_COMMENT = /"(?:[^"\\]|\\.)*"?|'[^']*'?|(?<=^|[ \t])#.*/g;

/** The lines that give a YAML text its structure: all but those that carry on a scalar. */
export function* structuralLines(yaml: string): Generator<YamlLine> {
  let scalarColumn = Infinity;
  for (const { 0: whole, index: from } of yaml.matchAll(/[^\r\n]+/g)) {
    const text = whole.slice(0, LONGEST);
    const indent = text.search(/[^ ]/);
    if (indent < 0 || indent > scalarColumn) continue;
    yield { from, text, scalarColumn };
    const [, lead = "", key, first = ""] = ENTRY.exec(text)!;
    const column = key === undefined ? lead.lastIndexOf("-") : lead.length;
    scalarColumn = column < 0 || "#[{".includes(first) ? Infinity : column;
  }
}

/** Damage that may leave the YAML valid, with another meaning. */
export function findMisreading(yaml: string): Damage | undefined {
  if (!ODD_CHARACTER.test(yaml) && !/```|~~~/.test(yaml)) return undefined;
  for (const { from, text } of structuralLines(yaml)) {
    if (FENCE.test(text)) {
      const next = "Remove the fences, and any text outside them.";
      return { from, problem: { message: "this line is a Markdown code fence", next } };
    }
    const bare = text.replace(QUOTED_OR_COMMENT, (found) => "~".repeat(found.length));
    const isProse = /^[ -]*[\w.-]+: +[^[{ ]/.test(bare);
    const match = MISREAD.exec(isProse ? bare.replace(/[{,]/g, "~") : bare);
    if (match) return oddAt(yaml, from + match.index + match[0].search(ODD_CHARACTER));
  }
  return undefined;
}

/** The odd character that a syntax error at `offset` is likely due to: one on its line, outside quotes. */
export function findCauseNear(text: string, offset: number): Damage | undefined {
  const lineStart = Math.max(...["\n", "\r"].map((end) => text.lastIndexOf(end, offset - 1))) + 1;
  const start = offset - lineStart < LONGEST ? lineStart : offset;
  const line = /^[^\r\n]*/.exec(text.slice(start, start + LONGEST))![0];
  const bare = line.replace(/"(?:[^"\\]|\\.)*"?/g, (found) => "~".repeat(found.length));
  const at = bare.search(
    new RegExp(`[${ODD_SPACES}${ODD_BREAKS}]|(?<=^ *-)\\t|(?!\\t)\\p{Cc}|(?<=^|[:,[{]) *[\u201c\u2018]`, "u"),
  );
  return at < 0 ? undefined : oddAt(text, start + at + bare.slice(at).search(/[^ ]/));
}

export function oddAt(text: string, from: number): Damage {
  const next = "Remove it, or type a plain character in its place. There may be more of them.";
  return { from, problem: { message: `${nameCharacter(text[from]!)} is not allowed here`, next } };
}

export function damageError(
  { from, problem }: Damage,
  placeAt: (span: { from: number; to: number }) => Place,
): InputError {
  return new InputError({ ...placeAt({ from, to: from + 1 }), ...problem });
}
