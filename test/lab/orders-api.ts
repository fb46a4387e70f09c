// The servers' dependency: an HTTP API that can be made to misbehave.
import { once } from "node:events";
import { createServer } from "node:http";
import { LOOPBACK } from "../../src/real/stack/loopback.js";
import { freePort, urlOf } from "./programs.js";

/** These orders make `get_order` return `isError`, and raise. */
const ODD_ORDERS = { "/orders/locked": { locked: true }, "/orders/corrupt": {} };

export async function ordersApi() {
  const port = await freePort();
  const server = createServer((request, response) => {
    const order = ODD_ORDERS[request.url] ?? { items: ["kettle"] };
    const answer = () => response.writeHead(api.status, { connection: "close" }).end(JSON.stringify(order));
    if (api.held) api.held.push(answer);
    else answer();
  });
  const api = {
    url: urlOf(port),
    status: 200,
    /** The answers that are held back, after `hold`. */
    held: undefined,
    hold() {
      api.held = [];
    },
    release() {
      for (const answer of api.held ?? []) answer();
      api.held = undefined;
    },
    start: () => once(server.listen(port, LOOPBACK), "listening"),
    async stop() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
  return api;
}
