import type { Caller } from "../../fakes/exchange.js";
import { StdioConnection } from "../../fakes/mcp/stdio.js";
import type { Site } from "../../fakes/site.js";
import type { Clock, Spawn } from "../mcp/protocol/wire.js";
import { HOP_MS } from "./network.js";

/** Starts the fake as a caller's own child, on that caller's clock. Bytes take a hop each way. */
export function fakeSpawn(caller: Caller, { server, replicas: [replica] }: Site, clock: Clock): Spawn {
  const later = (action: () => void): void => void clock.after(HOP_MS, action);
  return (events) => {
    const connection = new StdioConnection(server, replica!, caller, {
      stdout: (chunk) => later(() => events.stdout(chunk)),
      stderr: (chunk) => later(() => events.stderr(chunk)),
      exit: (description) => later(() => events.exit(description)),
    });
    if (!replica!.up) connection.exit("it could not start");
    return {
      write: (line) => later(() => connection.receive(line)),
      close: () => later(() => connection.close()),
    };
  };
}
