// Replies that use every field of their era, ways to spoil them, and what each client makes of the result.
import { Client as ClientV2, StreamableHTTPClientTransport as TransportV2 } from "@modelcontextprotocol/client";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { createProber } from "../../../src/mcp/probe/prober.js";
import { fetchOver } from "../../../src/mcp/protocol/fetch.js";
import { isModern, META } from "../../../src/mcp/protocol/versions.js";
import { sharedValidators } from "../../../src/record/agent/sdk.js";

const URL_OF_SERVER = "http://mcp.test/mcp";
const icons = [{ src: "https://example.com/a.png", mimeType: "image/png", sizes: ["48x48"], theme: "dark" }];
const labels = { title: "A", description: "An a.", icons };
const identity = { name: "small", version: "1", websiteUrl: "https://example.com", ...labels };
const noted = { annotations: { audience: ["user"], priority: 0.5, lastModified: "2025-01-12T15:00:58Z" }, _meta: {} };
const resource = { uri: "file:///a", name: "a", mimeType: "text/plain", size: 1, ...labels, ...noted };
const schema = {
  $schema: "https://json-schema.org/draft/2020-12/schema",
  type: "object",
  properties: { a: { type: "string" } },
  required: ["a"],
};
const hints = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false };
const CALLED = { name: "echo", inputSchema: { type: "object" } };

export function healthyResults(protocol) {
  const capabilities = {
    ...{ experimental: { x: {} }, extensions: { "com.example/x": {} }, logging: {}, completions: {} },
    ...{
      prompts: { listChanged: true },
      resources: { listChanged: true, subscribe: true },
      tools: { listChanged: true },
    },
    tasks: { list: {}, cancel: {}, requests: { tools: { call: {} } } },
  };
  const common = isModern(protocol)
    ? { resultType: "complete", _meta: { [META.serverInfo]: identity } }
    : { _meta: { progressToken: 1, "io.modelcontextprotocol/related-task": { taskId: "t" } } };
  const cached = { ...common, ...(isModern(protocol) && { ttlMs: 0, cacheScope: "private" }) };
  const page = { ...cached, nextCursor: undefined };
  const opening = { ...cached, capabilities, instructions: "Be kind." };
  const tool = {
    ...{ name: "rich", ...labels, inputSchema: schema, outputSchema: schema, _meta: {} },
    ...{ annotations: { title: "A", ...hints }, execution: { taskSupport: "optional" } },
  };
  const argument = { name: "a", title: "A", description: "An a.", required: true };
  const media = { data: "YQ==", mimeType: "image/png", ...noted };
  const body = { uri: "file:///a", mimeType: "text/plain", _meta: {} };
  return {
    ...(isModern(protocol)
      ? { "server/discover": { ...opening, supportedVersions: [protocol, "2025-11-25"] } }
      : { initialize: { ...opening, protocolVersion: protocol, serverInfo: identity } }),
    "tools/list": { ...page, tools: [tool, CALLED] },
    "prompts/list": { ...page, prompts: [{ name: "a", ...labels, _meta: {}, arguments: [argument] }] },
    "resources/list": { ...page, resources: [resource] },
    "resources/templates/list": {
      ...page,
      resourceTemplates: [{ uriTemplate: "file:///{a}", name: "a", mimeType: "text/plain", ...labels, ...noted }],
    },
    "tools/call": {
      ...common,
      isError: false,
      structuredContent: { a: "a" },
      content: [
        { type: "text", text: "a", ...noted },
        { type: "image", ...media },
        { type: "resource", resource: { ...body, text: "a" }, ...noted },
        { type: "resource", resource: { ...body, blob: "YQ==" } },
        ...(protocol >= "2025-03-26" ? [{ type: "audio", ...media }] : []),
        ...(protocol >= "2025-06-18" ? [{ type: "resource_link", ...resource }] : []),
      ],
    },
  };
}

/** What a result has under this key goes beside it, in the JSON-RPC message. */
const ENVELOPE = "(envelope)";
const SPOILERS = [undefined, null, true, -1, 1.5, "", "no such!", [], [null], {}, { a: null }];
const NEAR_MISSES = {
  lastModified: [
    "2025-01-12",
    "2025-01-12T15:00:58",
    "2025-01-12T15:00Z",
    "2025-02-30T15:00:58Z",
    "2025-01-12T15:00:58.123456+01:00",
  ],
  data: ["YQ", "Y Q==\n", "_-_-", "data:image/png;base64,YQ=="],
};

function pathsIn(value) {
  if (typeof value !== "object") return [];
  return Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])]);
}

/** Every way to put one wrong value in one place, or to leave one out. */
export function mutationsOf(protocol) {
  return Object.entries(healthyResults(protocol)).flatMap(([method, result]) => [
    ...pathsIn(result).flatMap((path) =>
      [...SPOILERS, ...(NEAR_MISSES[path.at(-1)] ?? [])].map((value) => ({ method, path, value })),
    ),
    ...[{ error: null }, { extra: 1 }].map((value) => ({ method, path: [ENVELOPE], value })),
  ]);
}

export function mutated(protocol, { method, path, value }) {
  const results = JSON.parse(JSON.stringify(healthyResults(protocol)));
  path.slice(0, -1).reduce((parent, key) => parent[key], results[method])[path.at(-1)] = value;
  return JSON.parse(JSON.stringify(results));
}

function sendOf(results) {
  const headers = { "content-type": "application/json" };
  return ({ verb, message }, respond) => {
    const { id, method, params } = message ?? {};
    const result = params?.cursor === undefined ? results[method] : lastPage(results[method]);
    const answer = result ? { result, ...result[ENVELOPE] } : { error: { code: -32601, message: "Method not found" } };
    queueMicrotask(() =>
      respond(
        id === undefined
          ? { status: verb === "POST" ? 202 : 405, headers: {} }
          : { status: 200, headers, message: { jsonrpc: "2.0", id, ...answer } },
      ),
    );
    return () => {};
  };
}

function lastPage({ nextCursor: _, ...page }) {
  return Object.fromEntries(Object.entries(page).map(([key, value]) => [key, Array.isArray(value) ? [] : value]));
}

export function probeOf(protocol, results) {
  return createProber({
    ...{ endpoint: { url: URL_OF_SERVER, send: sendOf(results) }, protocol, pinned: true, everyList: true },
    ...{ clock: { now: () => 0, after: () => () => {} }, random: () => 0, vantage: "test", timeout: 1000 },
    call: { tool: CALLED.name },
  }).check();
}

const jsonSchemaValidator = sharedValidators(new AjvJsonSchemaValidator());
const STEPS = {
  "tools/list": (client) => client.listTools(),
  "prompts/list": (client) => client.listPrompts(),
  "resources/list": (client) => client.listResources(),
  "resources/templates/list": (client) => client.listResourceTemplates(),
  "tools/call": (client) => client.callTool({ name: CALLED.name, arguments: {} }),
};

/** Whether each official client that speaks the revision gets through the opening and `method`. */
export function officialVerdicts(protocol, results, method) {
  const info = { name: "test", version: "1" };
  const versionNegotiation = isModern(protocol) ? { mode: { pin: protocol } } : undefined;
  const clients = [[new ClientV2(info, { jsonSchemaValidator, versionNegotiation }), TransportV2]];
  if (!isModern(protocol)) clients.push([new ClientV1(info, { jsonSchemaValidator }), TransportV1]);
  return Promise.all(
    clients.map(async ([client, Transport]) => {
      // An unreadable message only reaches `onerror`, and its request would wait for its deadline.
      client.onerror = () => void client.close();
      try {
        await client.connect(new Transport(new URL(URL_OF_SERVER), { fetch: fetchOver(sendOf(results)) }));
        await STEPS[method]?.(client);
        return true;
      } catch {
        return false;
      } finally {
        await client.close();
      }
    }),
  );
}
