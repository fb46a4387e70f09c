// The cache's files. None of this throws: a cache that can't be read or written only costs time.

import { createCipheriv, createDecipheriv, hash, randomBytes } from "node:crypto";
import {
  closeSync,
  constants,
  ftruncateSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { orNothing } from "./attempt.js";
import { DAY } from "./duration.js";

/**
 * Plain data. `key` is a digest of all that went into the entry, and is written nowhere. The file is encrypted with it, so
 * it tells nothing to someone who lacks those inputs, and neither damage nor another entry's bytes can pass for it.
 */
export interface CacheEntry {
  file: string;
  key: Uint8Array;
}

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
/** Nothing else is ever removed. */
const OUR_FILE = /^[0-9a-f]{64}$/;
const MOST_BYTES = 512 * 2 ** 20;
const LONGEST_UNUSED = 30 * DAY;

export function cacheEntry(folder: string, inputs: string): CacheEntry {
  const key = hash("sha256", inputs, "buffer");
  return { file: join(folder, hash("sha256", key)), key };
}

/** Undefined if it is missing or damaged. */
export function readEntry({ file, key }: CacheEntry): Buffer | undefined {
  return orNothing(() => {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > MOST_BYTES) return undefined;
    const sealed = readFileSync(file);
    const decipher = createDecipheriv(CIPHER, key, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    const bytes = decipher.setAuthTag(sealed.subarray(-TAG_BYTES)).update(sealed.subarray(NONCE_BYTES, -TAG_BYTES));
    decipher.final();
    orNothing(() => utimesSync(file, new Date(), new Date()));
    return bytes;
  });
}

/** How much this thread may write before it looks at the folder's size again. */
let allowance = 0;
const LEAST_ALLOWANCE = MOST_BYTES / 64;

/**
 * It writes in place, as to free a file's blocks can take far longer than to fill them. A reader that finds the entry
 * half written, or written by two at once, takes it for damaged.
 */
export function writeEntry({ file, key }: CacheEntry, bytes: Uint8Array): void {
  orNothing(() => {
    const folder = dirname(file);
    if (mkdirSync(folder, { recursive: true })) writeFileSync(join(folder, ".gitignore"), "*\n");
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, key, nonce);
    const sealed = Buffer.concat([nonce, cipher.update(bytes), cipher.final(), cipher.getAuthTag()]);
    const descriptor = openSync(file, constants.O_RDWR | constants.O_CREAT | constants.O_NOFOLLOW);
    try {
      writeFileSync(descriptor, sealed);
      ftruncateSync(descriptor, sealed.length);
    } finally {
      closeSync(descriptor);
    }
    allowance -= bytes.length;
    if (allowance >= 0) return;
    allowance = LEAST_ALLOWANCE;
    // This leaves room for what eight threads write before they next look.
    const size = prune(folder, MOST_BYTES - 8 * LEAST_ALLOWANCE);
    allowance = Math.max(LEAST_ALLOWANCE, (MOST_BYTES - size) / 8);
  });
}

/** Keeps the entries that were used last, up to `mostBytes`. Gives the size that it found. */
export function prune(folder: string, mostBytes: number): number {
  const files = readdirSync(folder).flatMap((name) => {
    const stats = OUR_FILE.test(name) ? statSync(join(folder, name), { throwIfNoEntry: false }) : undefined;
    return stats?.isFile() ? { file: join(folder, name), size: stats.size, usedAt: stats.mtimeMs } : [];
  });
  let total = 0;
  for (const { file, size, usedAt } of files.sort((a, b) => b.usedAt - a.usedAt)) {
    total += size;
    if (total > mostBytes || usedAt < Date.now() - LONGEST_UNUSED) orNothing(() => rmSync(file));
  }
  return total;
}
