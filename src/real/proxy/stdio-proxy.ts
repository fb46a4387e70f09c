import { spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import type { Chunk, Spawn } from "../../mcp/protocol/wire.js";
import type { Chaos } from "./chaos.js";
import { StdioRelay } from "./stdio-relay.js";

/** How long a server gets to end by itself once its client has left. */
const GRACE_MS = 2000;

/** A server that is started as `real` starts it, behind the faults. */
export function behindFaults(real: Spawn, chaos: Chaos): Spawn {
  return (events) => {
    let cause: string | undefined;
    const relay = new StdioRelay(chaos, {
      toServer: (chunk) => pipe.write(chunk.toString()),
      toClient: (chunk) => cause ?? events.stdout(chunk),
      cut: (why) => {
        cause = why;
        pipe.close();
      },
    });
    const pipe = real({
      stdout: (chunk) => relay.fromServer.write(chunk),
      stderr: (chunk) => events.stderr(chunk),
      exit: (description) => {
        relay.close();
        events.exit(cause ?? description);
      },
    });
    return { write: (text) => relay.fromClient.write(text), close: () => pipe.close() };
  };
}

/** Stands in for a stdio server, between these streams and its process. It resolves when that process has ended. */
export function proxyStdio(command: string[], chaos: Chaos, input: Readable, output: Writable): Promise<void> {
  const child = spawn(command[0]!, command.slice(1), { stdio: ["pipe", "pipe", "inherit"] });
  const kill = (): void => void child.kill();
  const relay = new StdioRelay(chaos, {
    toServer: paced(input, child.stdin),
    toClient: paced(child.stdout, output),
    cut: kill,
  });
  const leave = (): void => {
    relay.fromClient.flush();
    // What the faults still hold must reach the server before its input ends.
    chaos.liftAll();
    child.stdin.end();
    setTimeout(kill, GRACE_MS).unref();
  };
  process.on("exit", kill);
  child.stdin.on("error", () => {});
  output.on("error", leave);
  input.on("data", (chunk) => relay.fromClient.write(chunk)).on("end", leave);
  child.stdout.on("data", (chunk) => relay.fromServer.write(chunk)).on("end", () => relay.fromServer.flush());
  return new Promise<void>((resolve) => child.on("error", () => resolve()).on("close", () => resolve())).then(() => {
    process.off("exit", kill);
    relay.close();
    input.destroy();
  });
}

/** Writes to `to`, and holds `from` back while `to` is full. */
function paced(from: Readable, to: Writable): (chunk: Chunk) => void {
  to.on("drain", () => from.resume());
  return (chunk) => {
    if (!to.write(chunk)) from.pause();
  };
}
