/** A pattern that matches just this text, in RE2 as in JavaScript. It escapes what Go's `regexp.QuoteMeta` does. */
export function escapeRegex(text: string): string {
  return text.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&");
}
