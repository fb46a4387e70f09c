import { join } from "node:path";
import { ROOT, timeProcess } from "../measure.js";

const CALLS = 20_000;

const SCRIPT = `
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { sdkServer } from ${JSON.stringify(join(ROOT, "test/mcp/probe/servers/sdk.js"))};
const [server, client] = [sdkServer(1), new Client({ name: "bench", version: "1" })];
if (process.env.WRAPPED) {
  (await import("mcp-firedrill/server")).serverMetrics({ server: "bench" }).instrument(server);
  (await import("mcp-firedrill/client")).instrumentClient(client, { server: "bench", workflow: "bench" });
}
const [near, far] = InMemoryTransport.createLinkedPair();
await server.connect(far);
await client.connect(near);
await client.listTools();
for (let i = 0; i < ${CALLS}; i++) await client.callTool({ name: "echo", arguments: { text: "call " + i } });
`;

export default async function* () {
  for (const [how, WRAPPED] of Object.entries({ bare: "", "with both wrappers": "1" })) {
    const seconds = timeProcess(process.execPath, ["--input-type=module", "-e", SCRIPT], {
      cwd: ROOT,
      env: { WRAPPED },
    });
    yield { name: `${CALLS} calls between an SDK client and server in one process, ${how}`, value: seconds, unit: "s" };
  }
}
