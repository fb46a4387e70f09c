import { printable } from "../../base/printable.js";

/** Only `html` makes one, so whatever else reaches the page is text. */
class Markup {
  constructor(readonly source: string) {}
}

export type { Markup };

export type Content = Markup | string | number | false | undefined | Content[];

/** Escapes each value, for an element or for an attribute in double quotes. The template's own line breaks go. */
export function html(template: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(template.map((part, i) => part.replace(/\n\s*/g, "") + sourceOf(values[i])).join(""));
}

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  if (content === undefined || content === false) return "";
  return printable(String(content)).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
