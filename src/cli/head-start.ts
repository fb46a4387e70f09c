import { existsSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { cacheFolder } from "../base/cache.js";
import { startSpareWorkers } from "../record/pool.js";

/** For the commands that record. The V8 settings are the whole process's, so the library never makes them. */
export function headStart(): void {
  // Each worker optimizes the same long chains of callbacks anew, and inlining them costs more than it saves.
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=60");
  // The workers already fill the cores, so threads that help to collect garbage only wait for each other.
  setFlagsFromString("--no-parallel-scavenge");
  // A few early survivors can make V8 put every later timer and exchange in old space, which doubles the cost of a call.
  setFlagsFromString("--no-allocation-site-pretenuring");
  if (process.argv.includes("--no-cache") || !existsSync(cacheFolder())) startSpareWorkers();
}
