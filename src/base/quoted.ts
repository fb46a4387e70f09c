/** The number or the flag that a text spells, if any. */
export function unquoted(text: unknown): number | boolean | undefined {
  if (typeof text !== "string") return undefined;
  if (/^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text)) return Number(text);
  return /^(true|yes|on)$/i.test(text) ? true : /^(false|no|off)$/i.test(text) ? false : undefined;
}
