// An adapter's module, as a program for `audit`.
import { createInterface } from "node:readline";

const { default: adapter } = await import(process.argv[2]);
const client = await adapter.connect({ url: process.env.MCP_URL, fetch });
for await (const _ of createInterface({ input: process.stdin }))
  console.log(JSON.stringify({ tools: await client.tools() }));
await client.close?.();
