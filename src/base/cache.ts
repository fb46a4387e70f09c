// Keeps what is slow to make between runs, under a key of everything that went into it.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { orNothing } from "./attempt.js";
import { type CacheEntry, cacheEntry, readEntry, writeEntry } from "./cache-entry.js";
import { installedCode } from "./installed-code.js";
import { shippedPath } from "./package-root.js";
import { stampOf } from "./read.js";

export interface Cache {
  /** The place of what this code makes of these inputs. */
  entry(inputs: string): CacheEntry;
}

/** It is ours alone, inside the one that the user names. */
export function cacheFolder(): string {
  const { FIREDRILL_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(FIREDRILL_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "mcp-firedrill"), "entries");
}

/** As this thread first found it. `digest` is of the files' contents, and `stamp` of their places and times. */
let code: { files: string[]; stamp: string; digest: string } | undefined;

/** Undefined if it isn't wanted, or if we can't tell what code is running. */
export function openCache({ cache = true }: { cache?: boolean | undefined } = {}): Cache | undefined {
  if (!cache) return undefined;
  return orNothing(() => {
    const folder = cacheFolder();
    const files = code?.files ?? installedCode(shippedPath());
    const stamp = files.map((file) => `${file} ${stampOf(file)}`).join("\n");
    code ??= { files, stamp, digest: digestOf(files, cacheEntry(folder, stamp)) };
    // After an update, this thread would run the old code and its workers the new.
    if (code.stamp !== stamp) return undefined;
    const maker = JSON.stringify([code.digest, process.versions, process.platform, process.arch]);
    return { entry: (inputs) => cacheEntry(folder, maker + inputs) };
  });
}

/** The same for each installation of the same code. Reading it all takes a while, so that is kept too. */
function digestOf(files: string[], kept: CacheEntry): string {
  const known = readEntry(kept);
  if (known) return known.toString("hex");
  const hash = createHash("sha256");
  for (const file of files) {
    const bytes = readFileSync(file);
    hash.update(`${basename(file)} ${bytes.length}\n`).update(bytes);
  }
  const digest = hash.digest();
  writeEntry(kept, digest);
  return digest.toString("hex");
}
