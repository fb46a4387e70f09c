// Lines of the firedrill.yaml that `init` writes.
import { Document, isCollection, isScalar, parseDocument, visit } from "yaml";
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

/** The line that marks the mapping around it as unconfirmed. */
export function guessMark(isGuess: boolean, indent: string): string[] {
  return isGuess ? [`${indent}guess: true`] : [];
}

export function countGuesses(text: string): number {
  let count = 0;
  visit(parseDocument(text), {
    Pair(_, { key, value }) {
      if (isScalar(key) && key.value === "guess" && isScalar(value) && value.value === true) count++;
    },
  });
  return count;
}

/** `doubt` says what to check. It is advice for the reader: only a mark holds a pass back. */
export function entry(key: string, value: unknown, doubt?: string | false, indent = ""): string {
  return `${indent}${inline(key)}: ${inline(value)}${doubt ? comment(`Check: ${doubt}`, "  ") : ""}`;
}
