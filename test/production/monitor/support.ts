import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { MAIN } from "../../support/cli.js";

export const PATIENT = { timeout: 60_000, interval: 100 };

/** A process that prints the URL of its metrics, as the monitor does. */
export async function watching(child) {
  onTestFinished(() => child.kill("SIGTERM"));
  const running = {
    url: "",
    log: "",
    events: (name) =>
      running.log
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line))
        .filter(({ event }) => event === name),
    scrape: async () => (await fetch(running.url)).text(),
    shows: (...lines) =>
      expect.poll(async () => (await running.scrape()).split("\n"), PATIENT).toEqual(expect.arrayContaining(lines)),
    signal: (name) => child.kill(name),
    stop: async (signal = "SIGTERM") => child.kill(signal) && (await once(child, "exit"))[0],
  };
  child.stderr.on("data", (chunk) => Object.assign(running, { log: running.log + chunk }));
  const [first] = await Promise.race([once(child.stdout, "data"), once(child, "close")]);
  expect(String(first), running.log).toMatch(/^http:/);
  return Object.assign(running, { url: String(first).trim() });
}

export function monitor(args, env = {}, listen = ["--listen", "0"]) {
  return watching(spawn(process.execPath, [MAIN, "monitor", ...listen, ...args], { env: { ...process.env, ...env } }));
}
