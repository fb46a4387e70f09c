import { channel } from "node:diagnostics_channel";
import { closeSync, existsSync, openSync, readFileSync, readSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { getSystemErrorMap } from "node:util";
import { orNothing } from "./attempt.js";
import { LIMITS } from "./limits.js";
import { InputError } from "./problem.js";

/** A user's file. `file` is the name to show in messages. */
export interface Source {
  file: string;
  text: string;
}

/** Hears the path of each file before it is read. Watch mode learns from it what a test depends on. */
export const READS = channel("mcp-firedrill:read");

/** Hears each search for files. Its result may change though no file that was read does. */
export const SEARCHES = channel("mcp-firedrill:search");

export interface Search {
  find(): string[];
  found: string[];
}

export function searched(find: () => string[]): string[] {
  const found = find();
  SEARCHES.publish({ find, found: [...found] } satisfies Search);
  return found;
}

/** For an input that may be missing. */
export function inputExists(path: string): boolean {
  return searched(() => (existsSync(path) ? [path] : [])).length > 0;
}

/** It differs once the file has been written or replaced. Undefined if there is no such file. */
export function stampOf(path: string): string | undefined {
  const stats = orNothing(() => statSync(path));
  return stats && `${stats.size} ${stats.ino} ${stats.mtimeMs} ${stats.ctimeMs}`;
}

/** Without its links. A link to nothing, or a file that has just gone, is its own. */
export function realPathOf(path: string): string {
  return orNothing(() => realpathSync.native(path)) ?? resolve(path);
}

export function isFolder(path: string): boolean {
  return orNothing(() => statSync(path).isDirectory()) ?? false;
}

/** The texts of files, by their names in messages. */
export type Texts = Map<string, string>;

let held: Texts | undefined;

/** While `load` runs, `texts` stand in for the files that they name, and gain each other file that it reads. */
export function withTexts<T>(texts: Texts, load: () => T): T {
  held = texts;
  try {
    return load();
  } finally {
    held = undefined;
  }
}

/** The text that stands in for a file, or else what `read` gives. */
export function heldOr(file: string, read: () => Source): Source {
  const text = held?.get(file) ?? read().text;
  held?.set(file, text);
  return { file, text };
}

/** Reads UTF-8 text, without its byte-order mark. The path `-` is standard input. */
export function readSource(path: string): Source {
  const file = path === "-" ? "<stdin>" : path;
  return heldOr(file, () => decode(path, file));
}

function decode(path: string, file: string): Source {
  READS.publish(path);
  try {
    const stats = path === "-" ? undefined : statSync(path);
    refuseOversized(file, stats?.size ?? 0);
    const bytes = stats?.isFile() ? readFileSync(path) : readStream(path);
    refuseOversized(file, bytes.length);
    return { file, text: new TextDecoder("utf-8", { fatal: true }).decode(bytes) };
  } catch (error) {
    if (error instanceof InputError) throw error;
    const { code, errno, message } = error as NodeJS.ErrnoException;
    if (code === "ERR_ENCODING_INVALID_ENCODED_DATA") {
      throw new InputError({ file, message: "this file is not UTF-8 text", next: "Save it as UTF-8." });
    }
    const cause = getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
    throw new InputError({ file, message: `cannot be read: ${cause}`, next: "Check that the path names a file." });
  }
}

/** A pipe has no size and may never end, so reading stops just past the limit. */
function readStream(path: string): Buffer {
  const descriptor = path === "-" ? 0 : openSync(path, "r");
  const bytes = Buffer.allocUnsafe(LIMITS.fileBytes + 1);
  let length = 0;
  try {
    for (let read = 1; read > 0 && length < bytes.length; length += read)
      read = readSync(descriptor, bytes, length, bytes.length - length, null);
  } finally {
    if (path !== "-") closeSync(descriptor);
  }
  return bytes.subarray(0, length);
}

function refuseOversized(file: string, bytes: number): void {
  if (bytes <= LIMITS.fileBytes) return;
  throw new InputError({
    file,
    message: `this file is larger than the limit of ${LIMITS.fileBytes / 2 ** 20} MiB`,
    next: "Split it into smaller files.",
  });
}
