// The official client, with one session.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { until } from "./programs.js";

export async function connectAgent(lab) {
  let [openPosts, hasStream] = [0, false];
  // A server counts a request when its answer ends, which is after the client has its result.
  async function watchedFetch(url, init) {
    const headers = new Headers(init.headers);
    headers.set("authorization", `Bearer ${agent.token}`);
    const pending = fetch(url, { ...init, headers });
    if (init.method === "GET") return pending.finally(() => (hasStream = true));
    openPosts++;
    const ended = () => openPosts--;
    void pending.then((response) => response.clone().arrayBuffer()).then(ended, ended);
    return pending;
  }
  const client = new Client({ name: "agent", version: "1.0.0" });
  const agent = {
    client,
    token: await lab.token(),
    leave: () => client.transport.terminateSession(),
    /** Waits until all but this many of its POSTs have ended. */
    settled: (left = 0) => until("the answers to end", () => openPosts <= left),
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
