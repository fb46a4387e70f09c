import { type ChildProcess, spawn } from "node:child_process";
import { LIMITS } from "../../../base/limits.js";
import type { Spawn } from "../wire.js";

/** How long a child gets after its stdin is closed, and again after SIGTERM. */
const GRACE_MS = 500;
/** A process group lets us end what the child started, as `npx` and `sh -c` do. Windows has none. */
const HAS_GROUPS = process.platform !== "win32";

const running = new Set<ChildProcess>();

function killAll(): void {
  for (const child of running) signal(child, "SIGKILL");
}

function signal(child: ChildProcess, name: NodeJS.Signals): void {
  try {
    if (HAS_GROUPS && child.pid) process.kill(-child.pid, name);
    else child.kill(name);
  } catch {
    // They have all ended already.
  }
}

/** Children are killed when this process exits, so a command should turn a signal into an exit. */
export function realSpawn(
  command: string,
  args: readonly string[],
  options: { env?: NodeJS.ProcessEnv | undefined; cwd?: string | undefined } = {},
): Spawn {
  return (events) => {
    const child = spawn(command, args, { ...options, detached: HAS_GROUPS });
    const timers: NodeJS.Timeout[] = [];
    if (running.size === 0) process.on("exit", killAll);
    running.add(child);
    const ended = (description: string): void => {
      if (!running.delete(child)) return;
      if (running.size === 0) process.off("exit", killAll);
      for (const timer of timers) clearTimeout(timer);
      for (const stream of child.stdio) stream?.destroy();
      events.exit(description);
    };
    child.on("error", (error: NodeJS.ErrnoException) => ended(`it could not start: ${error.code}`));
    child.on("exit", (code, signalName) => {
      const end = (): void => ended(signalName ?? `exit code ${code}`);
      signal(child, "SIGKILL");
      // Its last output is still on the way, but a process outside the group could hold the pipes for ever.
      child.on("close", end);
      timers.push(setTimeout(end, GRACE_MS));
    });
    child.stdout?.on("data", (chunk: Buffer) => events.stdout(chunk));
    child.stderr?.on("data", (chunk: Buffer) => events.stderr(chunk));
    child.stdin?.on("error", () => {});
    return {
      write(text) {
        // Past this it has stopped reading, and its requests will time out.
        if (child.stdin?.writable && child.stdin.writableLength < LIMITS.messageBytes) child.stdin.write(text);
      },
      close() {
        if (!running.has(child)) return;
        child.stdin?.end();
        timers.push(
          setTimeout(() => signal(child, "SIGTERM"), GRACE_MS),
          setTimeout(() => signal(child, "SIGKILL"), 2 * GRACE_MS),
        );
      },
    };
  };
}
