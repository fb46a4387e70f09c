import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { firedrill, folderWith } from "../support/cli.js";
import { eventsOf, recorded, rowsOf, runsOf } from "../support/record.js";
import { served } from "../support/serve.js";

const DEFINITION = `
  name: wiki
  tools: [{ name: search }]
  prompts: [{ name: greet, arguments: [{ name: who, required: true }, { name: how }], returns: "Hello {who}{how} {constructor}" }]
  resources: [{ uri: "wiki://home", text: Welcome. }]
  templates: [{ uriTemplate: "wiki://pages/{title}", text: "About {title}" }]`;

async function connect(url) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  onTestFinished(() => client.close());
  return client;
}

test("prompts and resources are filled in, and what is missing is an error", async () => {
  const client = await connect(await served(join(folderWith({ "wiki.yaml": DEFINITION }), "wiki.yaml")));
  const { messages } = await client.getPrompt({ name: "greet", arguments: { who: '"$&" {how}' } });
  expect(messages).toEqual([{ role: "user", content: { type: "text", text: 'Hello "$&" {how} {constructor}' } }]);
  await expect(client.getPrompt({ name: "greet" })).rejects.toThrow("Missing argument: who");
  await expect(client.getPrompt({ name: "nope" })).rejects.toThrow("Unknown prompt");
  expect((await client.readResource({ uri: "wiki://pages/Rome" })).contents[0].text).toBe("About Rome");
  await expect(client.readResource({ uri: "wiki://nope" })).rejects.toThrow("Resource not found");
  expect((await client.listResources()).resources).toEqual([{ uri: "wiki://home", name: "wiki://home" }]);
});

test("a fake made from a manifest meets it, prompts and resources included", async () => {
  const folder = folderWith({ "wiki.yaml": DEFINITION });
  const manifest = join(folder, "wiki.manifest.yaml");
  await firedrill(["snapshot", await served(join(folder, "wiki.yaml")), "--output", manifest]);
  const url = await served(manifest);
  expect((await firedrill(["probe", url, "--manifest", manifest, "--json"])).json.contract_ok).toBe(true);
  const client = await connect(url);
  expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual(["greet"]);
  expect((await client.readResource({ uri: "wiki://home" })).contents).toHaveLength(1);
  expect((await client.listResourceTemplates()).resourceTemplates).toHaveLength(1);
});

test("in a scenario the probe holds them to the manifest", async () => {
  const runs = runsOf(`server: ${DEFINITION}\ntraffic: none\nduration: 3m\nexpect: [quiet]`);
  for (const { recording } of await recorded(runs)) {
    expect(new Set(eventsOf(recording, "check").map((check) => check.contract_ok))).toEqual(new Set([true]));
    expect(rowsOf(recording, { layer: "handler", method: "resources/templates/list" })).not.toEqual([]);
  }
});

test.each([
  ["prompts: [{ name: a }, { name: a }]", "two entries with one name"],
  ['templates: [{ uriTemplate: "a://{b" }]', "is not a URI template"],
])("%s is bad input", (offers, message) => {
  expect(() => runsOf(`{ server: { ${offers} }, expect: [quiet] }`)).toThrow(message);
});
