// Ports and processes for the lab.
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Child } from "../../src/real/stack/child.js";
import { LOOPBACK } from "../../src/real/stack/loopback.js";

export const urlOf = (port, path = "") => `http://${LOOPBACK}:${port}${path}`;

const taken = new Set();

/** Below the range that the system hands out, so that it is still free when a stopped program comes back. */
export async function freePort() {
  const port = randomInt(20_000, 32_000);
  if (taken.has(port)) return freePort();
  taken.add(port);
  const server = createServer().listen(port, LOOPBACK);
  const isFree = await once(server, "listening").then(Boolean, () => false);
  await once(server.close(), "close");
  return isFree ? port : freePort();
}

/** The limit only ends a hang. */
export async function until(what, holds) {
  for (const end = Date.now() + 60_000; !(await holds()); await sleep(25)) {
    if (Date.now() > end) throw new Error(`gave up waiting for ${what}`);
  }
}

/** A program that can be stopped and started again. It is up once it has printed `ready`. */
export function program(command, env, ready) {
  let child: Child | undefined;
  return {
    async start() {
      child = new Child(command, { env });
      let ending = "";
      void child.ended.then((how) => (ending = how));
      await until(command[0], () => ending || ready.test(child.log));
      if (ending) throw new Error(`${command.join(" ")} ended (${ending}):\n${child.log}`);
    },
    stop: async () => child?.stop(),
  };
}
