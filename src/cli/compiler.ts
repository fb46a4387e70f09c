import { setFlagsFromString } from "node:v8";

/**
 * Each recording thread optimizes the same long chains of callbacks anew, and inlining them costs more than it saves.
 * The setting is the whole process's, so only commands make it.
 */
export function inlineLess(): void {
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=60");
}
