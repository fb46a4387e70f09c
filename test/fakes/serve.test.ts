import { readdirSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { Client as ClientV2, StreamableHTTPClientTransport as HttpV2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as StdioV2 } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { readCatalog } from "../../src/mcp/catalog/catalog-file.js";
import { exampleValue } from "../../src/mcp/catalog/example.js";
import { firedrill, folderWith, MAIN } from "../support/cli.js";
import { corpus, has } from "../support/needs.js";
import { served } from "../support/serve.js";

const info = { name: "test", version: "1" };
const scenario = (text) => join(folderWith({ "s.yaml": `${text}\nexpect: [quiet]` }), "s.yaml");
const stdio = (path) => ({ command: process.execPath, args: [MAIN, "serve", path, "--stdio"] });
const MODERN = { versionNegotiation: { mode: { pin: "2026-07-28" } } };

const CLIENTS = {
  "v1 over HTTP": async (path, options) => [new ClientV1(info, options), new HttpV1(new URL(await served(path)))],
  "v1 over stdio": async (path, options) => [new ClientV1(info, options), new StdioV1(stdio(path))],
  "v2 over HTTP": async (path, options) => [
    new ClientV2(info, { ...MODERN, ...options }),
    new HttpV2(new URL(await served(path))),
  ],
  "v2 over stdio": async (path, options) => [new ClientV2(info, { ...MODERN, ...options }), new StdioV2(stdio(path))],
};

async function connect(kind, path, options = {}) {
  const [client, transport] = await CLIENTS[kind](path, options);
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}

test.each(Object.keys(CLIENTS))("SDK %s lists, calls and hears of a change", async (kind) => {
  const path = scenario(
    "server: { reply: sse }\nfaults: [{ fault: tool-added, at: 0, flap: { on: 400ms, off: 400ms } }]",
  );
  const heard = [];
  const client = await connect(kind, path, {
    listChanged: { tools: { debounceMs: 0, onChanged: (_, tools) => heard.push(tools?.length) } },
  });
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("read_ticket");
  const { structuredContent } = await client.callTool({ name: "read_ticket", arguments: { ticketId: "T-1" } });
  expect(structuredContent).toEqual({ subject: "Rückerstattung für 注文 №7", status: "open" });
  expect(await client.callTool({ name: "read_ticket", arguments: {} })).toMatchObject({ isError: true });
  await expect(client.callTool({ name: "nope", arguments: {} })).rejects.toMatchObject({ code: -32602 });
  await vi.waitFor(() => expect(heard).toEqual(expect.arrayContaining([5, 6])), { timeout: 60_000 });
});

test("a token is needed only if the scenario has credentials", async () => {
  const url = await served(scenario("credentials: { token: s3cret }"));
  const statusWith = async (headers) => (await fetch(url, { method: "POST", headers })).status;
  expect(await statusWith({})).toBe(401);
  expect(await statusWith({ authorization: "Bearer other" })).toBe(401);
  const client = new ClientV1(info);
  await client.connect(new HttpV1(new URL(url), { requestInit: { headers: { authorization: "Bearer s3cret" } } }));
  await client.close();
});

test("a request that names a foreign Host or Origin is refused", async () => {
  const url = await served();
  const statusWith = (headers) =>
    new Promise((resolve) =>
      request(url.replace("/mcp", "/healthz"), { headers }, (reply) => resolve(reply.resume().statusCode)).end(),
    );
  expect([
    await statusWith({}),
    await statusWith({ host: "site.example" }),
    await statusWith({ origin: "https://site.example" }),
  ]).toEqual([200, 403, 403]);
});

test("a fault that stdio cannot carry is refused", async () => {
  const { code, stderr } = await firedrill(["serve", "expired-credentials", "--stdio"]);
  expect(code).toBe(2);
  expect(stderr).toContain("acts at the http layer");
});

describe.skipIf(!has.corpus)("a fake made from a real catalog", () => {
  test.each(["everything", "filesystem", "memory", "github"])(
    "%s gives results that the SDK accepts",
    async (server) => {
      const path = corpus(
        "catalogs",
        server,
        readdirSync(corpus("catalogs", server))
          .filter((name) => name.startsWith("2026"))
          .sort()
          .at(-1),
      );
      const client = await connect("v2 over HTTP", path);
      const { tools } = await client.listTools();
      expect(tools).toHaveLength(readCatalog(path).tools.length);
      for (const { name, inputSchema } of tools) {
        expect((await client.callTool({ name, arguments: exampleValue(inputSchema) })).isError, name).toBeUndefined();
      }
    },
  );
});
