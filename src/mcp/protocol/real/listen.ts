import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { InputError } from "../../../base/problem.js";

/** `address` is PORT, for loopback, or HOST:PORT. Returns the origin at which it listens. */
export async function listenOn(server: Server, address: string): Promise<string> {
  const next = "Give a free PORT for loopback, or HOST:PORT, such as 0.0.0.0:9464.";
  const [, host, port] = /^(?:\[?(.*?)\]?:)?(\d+)$/.exec(address) ?? [];
  if (port === undefined || Number(port) > 65535)
    throw new InputError({ message: `cannot listen on "${address}"`, next });
  try {
    await once(server.listen(Number(port), host || "127.0.0.1"), "listening");
  } catch (error) {
    throw new InputError({ message: `cannot listen on "${address}" (${(error as NodeJS.ErrnoException).code})`, next });
  }
  const bound = server.address() as AddressInfo;
  return `http://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`;
}

/** Of an origin that `listenOn` gave. */
export function isLoopback(origin: string): boolean {
  return /^http:\/\/(127\.|\[::1\])/.test(origin);
}
