import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";

export const LOOPBACK = "127.0.0.1";

export interface Listening {
  url: string;
  close(): void;
}

/** On a free port that only this machine can reach. */
export async function listenOnLoopback(server: Server): Promise<Listening> {
  await once(server.listen(0, LOOPBACK), "listening");
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
