// A recipe as a host. With `once`, it keeps the tools that it got at the start.
//   host.js check RECIPE [once]   prints the results of checkClient
//   host.js serve RECIPE [once]   is a program for `audit`
import { createInterface } from "node:readline";

const [job, file, once] = process.argv.slice(2);
const { default: recipe } = await import(file);

async function connect(server) {
  const client = await recipe.connect(server);
  const tools = await client.tools();
  return { ...client, tools: () => tools };
}
const adapter = once ? { ...recipe, connect } : recipe;

if (job === "check") {
  const { checkClient } = await import("mcp-firedrill");
  console.log(JSON.stringify(await checkClient(adapter)));
} else {
  const client = await adapter.connect({ url: process.env.MCP_URL, fetch });
  for await (const _ of createInterface({ input: process.stdin }))
    console.log(JSON.stringify({ tools: await client.tools() }));
  await client.close();
}
