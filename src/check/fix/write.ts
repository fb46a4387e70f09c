// Puts tried changes into the user's files: all of them, or none.

import { readFileSync } from "node:fs";
import { groupBy } from "../../base/memo.js";
import { InputError } from "../../base/problem.js";
import { readSource } from "../../base/read.js";
import { writeText } from "../../base/write.js";
import type { TriedChange } from "./advise.js";

/** Reading drops it, and the file must keep it. */
export function byteOrderMark(file: string): string {
  return readFileSync(file, "utf8").startsWith("\ufeff") ? "\ufeff" : "";
}

/** The files that were written. One that a tool makes is left alone. */
export function writeChanges(changes: TriedChange[]): string[] {
  const files = [...groupBy(changes, ({ place }) => place.file)]
    .filter(([, own]) => !own.some(({ madeFrom }) => madeFrom))
    .map(([file, own]) => ({ file, before: own[0]!.before, after: own.at(-1)!.after }));
  for (const { file, before } of files) {
    if (readSource(file).text !== before)
      throw new InputError({
        file,
        message: "this changed while the edits were being tried, so nothing was written",
        next: "Run `fix` again.",
      });
  }
  const written: typeof files = [];
  try {
    for (const one of files) {
      writeText(one.file, byteOrderMark(one.file) + one.after);
      written.push(one);
    }
  } catch (error) {
    for (const { file, before } of written) writeText(file, byteOrderMark(file) + before);
    throw error;
  }
  return files.map(({ file }) => file);
}
