import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { InputError } from "./problem.js";

/** Writes a file that the user asked for, and the folders on the way to it. */
export function writeText(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  } catch (error) {
    const message = `cannot be written: ${(error as Error).message}`;
    throw new InputError({ file, message, next: "Check the path and its permissions." });
  }
}
