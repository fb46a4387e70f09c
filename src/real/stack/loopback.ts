import type { Server } from "node:http";
import { listenOn } from "../../mcp/protocol/real/listen.js";

export const LOOPBACK = "127.0.0.1";

/** On a free port that only this machine can reach. */
export async function listenOnLoopback(server: Server): Promise<{ url: string; close(): void }> {
  return { url: await listenOn(server, `${LOOPBACK}:0`), close: () => server.close().closeAllConnections() };
}
