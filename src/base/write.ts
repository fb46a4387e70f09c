import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  fstatSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "./problem.js";

/** Long enough to outlast the lock of a process that was killed, which goes stale in 10 seconds. */
const LOCK_RETRIES = { retries: 300, minTimeout: 20, maxTimeout: 100, randomize: true };

/** Whether a write failed only because its reader has gone, as `head` does. */
export function isClosedPipe(error: unknown): boolean {
  return ["EPIPE", "ECONNRESET"].includes((error as NodeJS.ErrnoException).code!);
}

/** Writes a file that the user asked for, and the folders on the way to it. If that fails, the old file stays whole. */
export function writeText(file: string, text: string): void {
  try {
    const old = statSync(file, { throwIfNoEntry: false });
    const stream = old && standardStreamAt(old);
    if (stream) stream.write(text);
    else if (old && (!old.isFile() || file.startsWith("/dev/fd/"))) writeFileSync(file, text);
    else replace(destination(file), text, old);
  } catch (error) {
    if (!isClosedPipe(error)) throw unwritable(file, error);
  }
}

/** Writes a new file, whole or not at all. False if the file is already there. */
export function createText(file: string, text: string): boolean {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx" });
    return true;
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === "EEXIST" && syscall === "open") return false;
    if (syscall === "write") rmSync(file);
    throw unwritable(file, error);
  }
}

/** Runs `update` while no other process does so for the same file, by whatever link. */
export async function whileLocked<T>(file: string, update: () => T): Promise<T> {
  // Loading it adds signal handlers, which other commands can do without.
  const { lock } = await import("proper-lockfile");
  let release: () => Promise<void>;
  try {
    const path = destination(file);
    // The library would retry this failure too.
    accessSync(dirname(path), constants.W_OK);
    release = await lock(path, { realpath: false, retries: LOCK_RETRIES });
  } catch (error) {
    throw unwritable(file, error);
  }
  try {
    return update();
  } finally {
    await release();
  }
}

/** /dev/stdout may be a socket, which can't be opened, or a file that the rest of our output goes on into. */
function standardStreamAt({ dev, ino }: Stats): NodeJS.WriteStream | undefined {
  const isSame = (open: Stats): boolean => ino !== 0 && open.ino === ino && open.dev === dev;
  return isSame(fstatSync(1)) ? process.stdout : isSame(fstatSync(2)) ? process.stderr : undefined;
}

/** Where the links lead, even if no file is there yet. It makes the folders. */
function destination(file: string): string {
  if (statSync(file, { throwIfNoEntry: false })) return realpathSync.native(file);
  mkdirSync(dirname(file), { recursive: true });
  const folder = realpathSync.native(dirname(file));
  const isLink = lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? destination(resolve(folder, readlinkSync(file))) : join(folder, basename(file));
}

/** Not write-file-atomic: on a full disk it takes a short write for success, and puts half a file in place. */
function replace(path: string, text: string, old: Stats | undefined): void {
  if (old) accessSync(path, constants.W_OK);
  const draft = join(dirname(path), `.firedrill-${crypto.randomUUID()}.tmp`);
  try {
    writeFileSync(draft, text, { flag: "wx", mode: old?.mode, flush: true });
    if (old) keepAccess(draft, old);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

function keepAccess(draft: string, { mode, uid, gid }: Stats): void {
  chmodSync(draft, mode);
  try {
    chownSync(draft, uid, gid);
  } catch {
    // Only root may give a file away.
  }
}

export function unwritable(file: string, error: unknown): InputError {
  const message = `cannot be written: ${(error as Error).message}`;
  return new InputError({
    file,
    message,
    next: "Check the path, the permissions of it and its folder, and the free space.",
  });
}
