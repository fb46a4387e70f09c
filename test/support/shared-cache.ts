import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The tests of one run share a cache, which starts empty and is not the user's. */
export default function sharedCache() {
  const folder = mkdtempSync(join(tmpdir(), "firedrill-cache-"));
  process.env.FIREDRILL_CACHE = folder;
  return () => rmSync(folder, { recursive: true, force: true });
}
