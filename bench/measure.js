import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const MAIN = join(ROOT, "dist/src/cli/main.js");

export const scratch = mkdtempSync(join(tmpdir(), "firedrill-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** An empty cache, to give to the processes that are to share it. */
export function newCache() {
  return { FIREDRILL_CACHE: mkdtempSync(join(scratch, "cache-")) };
}

// Nothing here touches the user's cache.
process.env.FIREDRILL_CACHE = newCache().FIREDRILL_CACHE;

/** The median wall time of a whole process, which starts with an empty cache unless it is given `cache`. A wrong exit code ends the benchmark, so that a crash never looks fast. */
export function timeProcess(command, args, { runs = 3, code = 0, cache, ...options } = {}) {
  const times = Array.from({ length: runs }, () => {
    const env = { ...(options.env ?? process.env), ...(cache ?? newCache()) };
    const start = performance.now();
    const { status, stderr, error } = spawnSync(command, args, { stdio: ["pipe", "ignore", "pipe"], ...options, env });
    if (status !== code) throw new Error(`${command} ${args.join(" ")} exited ${status}: ${error ?? stderr}`);
    return (performance.now() - start) / 1000;
  });
  return times.sort((a, b) => a - b)[runs >> 1];
}

/** The command's median `seconds`, and the peak resident `megabytes` of its last run. */
export function timeFiredrill(args, options = {}) {
  const peakFile = join(scratch, "peak");
  const env = { ...process.env, ...options.env, PEAK_FILE: peakFile };
  const hook = join(ROOT, "bench/report-peak.cjs");
  const seconds = timeProcess(process.execPath, ["--require", hook, MAIN, ...args], { ...options, env });
  return { seconds, megabytes: Number(readFileSync(peakFile, "utf8")) / 1024 };
}
