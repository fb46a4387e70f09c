// The official client, with one session.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { until } from "./programs.js";

export async function connectAgent(lab) {
  const open = { GET: 0, POST: 0, DELETE: 0 };
  let hasStream = false;
  // A server counts a request when its answer ends, which is after the client has its result.
  async function watchedFetch(url, init) {
    const headers = new Headers(init.headers);
    headers.set("authorization", `Bearer ${agent.token}`);
    const pending = fetch(url, { ...init, headers });
    open[init.method]++;
    const ended = () => open[init.method]--;
    void pending.then((response) => response.clone().arrayBuffer()).then(ended, ended);
    return pending.finally(() => (hasStream ||= init.method === "GET"));
  }
  const client = new Client({ name: "agent", version: "1.0.0" });
  const agent = {
    client,
    token: await lab.token(),
    async leave() {
      await client.transport.terminateSession();
      await until("the notification stream to end", () => open.GET === 0);
      await client.close();
    },
    /** Waits until all but this many of its POSTs have ended. */
    settled: (left = 0) => until("the answers to end", () => open.POST <= left),
  };
  // Retries on a timer would make the counts depend on the machine's speed.
  const reconnectionOptions = { maxRetries: 0 };
  await client.connect(
    new StreamableHTTPClientTransport(new URL(lab.url), { fetch: watchedFetch, reconnectionOptions }),
  );
  await until("the notification stream", () => hasStream);
  await agent.settled();
  return agent;
}
