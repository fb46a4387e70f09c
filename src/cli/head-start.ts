import { existsSync } from "node:fs";
import { cacheFolder } from "../base/cache.js";
import { startSpareWorkers } from "../record/pool.js";

/** For the commands that record. Workers are slow to load, and with no cache they are sure to be needed. */
export function headStart(): void {
  if (process.argv.includes("--no-cache") || !existsSync(cacheFolder())) startSpareWorkers();
}
