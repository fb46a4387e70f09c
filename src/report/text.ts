// What every format does to a message before it escapes it.

/** At most `most` characters, with a mark where the rest was. */
export function clipped(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/**
 * Messages put code between backticks, so every second part is code. A backtick that doesn't begin or end a word is
 * the user's own, as in PromQL's a=`b`, and stays.
 */
export function codeSpans(text: string): string[] {
  return text.split(/(?<=^|[\s(])`([^`\s](?:[^`]*[^`\s=~])?)`(?=$|[\s.,;:?)'])/);
}
