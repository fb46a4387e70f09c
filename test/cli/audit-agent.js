// An agent for `audit`, on the official client. Its arguments are how it keeps its tools, and one that it leaves out.
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const [habit, withheld] = process.argv.slice(2);
const url = new URL(process.env.MCP_URL);
let tools = [];
const onChanged = (_, changed) => {
  // Before 2026-07-28, this one takes in only new names.
  const kept = habit === "merges" && client.getProtocolEra() !== "modern" ? tools : [];
  tools = changed.map((tool) => kept.find(({ name }) => name === tool.name) ?? tool);
};
const client = new Client(
  { name: "agent", version: "1" },
  {
    ...(habit !== "polls" && { versionNegotiation: { mode: "auto" } }),
    ...(habit === "merges" && { listChanged: { tools: { onChanged } } }),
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
  console.log(JSON.stringify({ tools: tools.filter(({ name }) => name !== withheld).map(tidied) }));
process.exit();
