import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";

/** Each worker loads and compiles its code anew, so beyond this more of them only cost memory. */
export const THREADS = Math.min(availableParallelism(), 8);

/**
 * How many threads should do one kind of work. V8's compiler and collector need a core of their own: on two cores, a
 * second recorder or hunter compiles all the same code again, and makes the whole slower.
 */
export const BUSY_THREADS = Math.max(1, THREADS - 1);

/** `entry` is a name under `imports` in package.json. A larger young generation takes more memory, and fewer collections. */
export function newWorker(entry: string, youngMegabytes: number, workerData?: unknown): Worker {
  return new Worker(createRequire(import.meta.url).resolve(entry), {
    workerData,
    // Its output is kept from stdout, which may be holding a JSON report, and never read: that would hold the process.
    stdout: true,
    stderr: true,
    // Some of the flags that the caller's Node was started with, such as --input-type, would stop a worker.
    execArgv: [],
    // OpenTelemetry takes its sampling and limits from the environment, and a recording must depend on its set-up alone.
    env: Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("OTEL_"))),
    // With a limit of 2 GiB or more, V8 lets a heap grow fourfold between collections.
    resourceLimits: { maxOldGenerationSizeMb: 2000, maxYoungGenerationSizeMb: youngMegabytes },
  });
}
