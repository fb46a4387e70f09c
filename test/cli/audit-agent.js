// An agent for `audit`, on the official client. Its argument is how it keeps its tools.
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const [habit] = process.argv.slice(2);
const url = new URL(process.env.MCP_URL);
let tools;
const onChanged = (_, changed) => {
  tools = changed;
};
const client = new Client(
  { name: "agent", version: "1" },
  {
    ...(habit !== "polls" && { versionNegotiation: { mode: "auto" } }),
    ...(habit === "listens" && { listChanged: { tools: { onChanged } } }),
  },
);
await client.connect(new StreamableHTTPClientTransport(url));
const refresh = async () => onChanged(null, (await client.listTools()).tools);
await refresh();
if (habit === "polls") setInterval(refresh, 2000);

const tidied = ({ name, inputSchema }) => ({
  name: `port${url.port}_${name}`,
  description: `From ${url}`,
  inputSchema: { ...inputSchema, additionalProperties: false },
});
for await (const _ of createInterface({ input: process.stdin }))
  console.log(JSON.stringify({ tools: tools.map(tidied) }));
process.exit();
