import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { MAIN } from "./cli.js";

/** Runs `serve` until the test ends, and gives its URL. */
export async function served(...args) {
  const child = spawn(process.execPath, [MAIN, "serve", ...args], { stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.kill());
  const exited = once(child, "exit").then(([code]) => [new Error(`serve exited ${code}`)]);
  const [url] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  if (url instanceof Error) throw url;
  return url;
}
