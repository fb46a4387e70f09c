// Lines of the firedrill.yaml that `init` writes.
import { Document, isCollection } from "yaml";
import { printable } from "../../base/printable.js";

/** On one line, quoted wherever YAML needs it. */
export function inline(value: unknown): string {
  const document = new Document([value], { aliasDuplicateObjects: false });
  if (isCollection(document.contents)) document.contents.flow = true;
  const text = document.toString({ lineWidth: 0, flowCollectionPadding: true }).trim().slice(1, -1).trim();
  return text.includes("\n") ? JSON.stringify(value) : text;
}

export function comment(text: string, indent = ""): string {
  return `${indent}# ${printable(text).replace(/[\n\u2028\u2029]/g, " ")}`;
}

export const GUESS = "GUESS:";

/** `doubt` says what to check, if the value is a guess. */
export function entry(key: string, value: unknown, doubt?: string | false, indent = ""): string {
  return `${indent}${inline(key)}: ${inline(value)}${doubt ? comment(`${GUESS} ${doubt}`, "  ") : ""}`;
}
