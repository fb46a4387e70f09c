// Characters that come with text pasted from a page or a chat, and can't be told from plain ones by looking.

/** For a character class: the spaces that aren't the plain one, and what has no width. */
export const ODD_SPACES = "\\u00a0\\u00ad\\u1680\\u2000-\\u200b\\u200e\\u200f\\u202f\\u205f\\u2060\\u3000\\ufeff";
/** For a character class: what ends a line to some programs, and not to others. */
export const ODD_BREAKS = "\\u0085\\u2028\\u2029";

export const ODD_CHARACTER = new RegExp(`[${ODD_SPACES}${ODD_BREAKS}]`);

const NAMES: [RegExp, string][] = [
  [/[\u00a0\u2007\u202f]/, "a no-break space"],
  [/\ufeff/, "a byte-order mark"],
  [/[\u0085\u2028\u2029]/, "a Unicode line separator"],
  [/\r/, "a bare carriage return"],
  [/\t/, "a tab"],
  [/[\u2018\u2019\u201c\u201d]/, "a curly quote"],
  [/\p{Zs}/u, "a Unicode space"],
  [/\p{Cc}/u, "a control character"],
];

/** Such as "a no-break space (U+00A0)". */
export function nameCharacter(character: string): string {
  const name = NAMES.find(([pattern]) => pattern.test(character))?.[1] ?? "an invisible character";
  return `${name} (U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")})`;
}
