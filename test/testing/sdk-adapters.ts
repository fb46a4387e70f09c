// The official clients as they come: a host that lists once, and takes whatever `listChanged` hands it.
import { Client as V2, StreamableHTTPClientTransport as V2Transport } from "@modelcontextprotocol/client";
import { Client as V1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as V1Transport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const SDKS = {
  v1: { Client: V1, Transport: V1Transport },
  v2: { Client: V2, Transport: V2Transport },
  "v2 pinned": { Client: V2, Transport: V2Transport, options: { versionNegotiation: { mode: { pin: "2026-07-28" } } } },
};

export async function connected(sdk, { url, fetch }, extra = {}) {
  const { Client, Transport, options } = SDKS[sdk];
  const client = new Client({ name: "host", version: "1" }, { ...options, ...extra });
  await client.connect(new Transport(new URL(url), { fetch }));
  return client;
}

/** `heard` gets what `onChanged` does. `pause` comes before the first listing. */
export function sdkAdapter(sdk, { listens = true, pause = 0, heard = () => {} } = {}) {
  return {
    name: sdk,
    async connect(server) {
      let tools = [];
      const onChanged = (error, changed) => {
        heard(error, changed);
        tools = changed ?? tools;
      };
      const client = await connected(sdk, server, listens && { listChanged: { tools: { onChanged } } });
      if (pause > 0) await new Promise((resolve) => setTimeout(resolve, pause));
      ({ tools } = await client.listTools());
      return { tools: () => tools, close: () => client.close() };
    },
  };
}
