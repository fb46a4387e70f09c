// Recipes as hosts, all in one process, since a framework is slow to load. Its argument is a list of `{file, once, urls}`.
// It prints what each host offers of its real servers, and again after a line on stdin. Then it prints their checks.
import { once as event } from "node:events";
import { Socket } from "node:net";
import { checkClient } from "mcp-firedrill";

const hosts = JSON.parse(process.argv[2]);
const print = (value) => console.log(JSON.stringify(value));

// No framework may reach a model provider or report anywhere. One that tries would swallow an error.
const ours = hosts.flatMap(({ urls }) => urls.map((url) => new URL(url).host));
const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const { host, port } = args.flat()[0];
  if (ours.includes(`${host}:${port}`)) return connect.apply(this, args);
  console.error(`A framework tried to reach ${host}:${port}`);
  process.exit(1);
};

async function adapterOf({ file, once }) {
  const { default: recipe } = await import(file);
  const connect = async (server) => {
    const client = await recipe.connect(server);
    const tools = await client.tools();
    return { ...client, tools: () => tools };
  };
  return once ? { ...recipe, connect } : recipe;
}

const adapters = await Promise.all(hosts.map(adapterOf));
const clients = await Promise.all(
  hosts.flatMap(({ urls }, index) => urls.map((url) => adapters[index].connect({ url, fetch }))),
);
const offered = () => Promise.all(clients.map((client) => client.tools()));
print(await offered());
await event(process.stdin, "data");
print(await offered());
await Promise.all(clients.map((client) => client.close()));
for (const adapter of adapters) print(await checkClient(adapter));
