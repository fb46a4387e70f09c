import { describe, expect, test } from "vitest";
import { checkContract } from "../../../src/mcp/catalog/contract.js";
import { findMismatch } from "../../../src/mcp/catalog/expected.js";
import { buildManifest } from "../../../src/mcp/catalog/manifest.js";
import { object } from "./support.js";

const reader = (name, more) => ({
  name,
  inputSchema: object({ id: { type: "string" } }),
  annotations: { readOnlyHint: true },
  ...more,
});
const server = {
  protocol: "2025-11-25",
  serverInfo: { name: "billing", version: "1" },
  capabilities: { tools: { listChanged: true }, prompts: {}, extensions: { "io.example/a.b": {} } },
  tools: [reader("find", { execution: { taskSupport: "optional" } }), reader("export"), reader("hint")],
  prompts: [{ name: "summary", arguments: [{ name: "month" }] }],
};
const snapshot = buildManifest(server);
const classes = { export: { class: "optional", workflow: "reports", owner: "data" }, hint: { class: "informational" } };
const manifest = {
  ...snapshot,
  protocols: ["2025-11-25", "2026-07-28"],
  capabilities: ["tools.listChanged", "extensions.io.example/a.b"],
  owners: { service: "payments" },
  tools: [
    ...snapshot.tools.map((entry) => ({ ...entry, ...classes[entry.name] })),
    { name: "drop_*", class: "forbidden" },
  ],
};

const kinds = (change, manifests = [manifest]) =>
  checkContract({ ...server, ...change }, manifests).map(({ kind, blocking }) =>
    blocking ? kind.toUpperCase() : kind,
  );
const without = (name) => ({ tools: server.tools.filter((tool) => tool.name !== name) });
const plus = (tool) => ({ tools: [...server.tools, tool] });
const edited = (name, edit) => ({
  tools: server.tools.map((tool) => (tool.name === name ? { ...tool, ...edit } : tool)),
});
const stricter = { inputSchema: object({ id: { type: "string" } }, { required: ["id"] }) };

test.each([
  [[], {}],
  [["REQUIRED_MISSING"], without("find")],
  [["optional_missing"], without("export")],
  [["removed"], without("hint")],
  [["FORBIDDEN_PRESENT"], plus(reader("drop_table"))],
  [["added"], plus(reader("undrop_table"))],
  [["UNAPPROVED_TOOL"], plus({ name: "refund", inputSchema: object({}) })],
  [["UNAPPROVED_TOOL"], edited("hint", { annotations: {} })],
  [["BREAKING_CHANGE"], edited("find", stricter)],
  [["optional_broken"], edited("export", stricter)],
  [["schema_changed"], edited("hint", stricter)],
  [["schema_changed"], edited("find", { inputSchema: object({ id: { type: ["string", "null"] } }) })],
  [[], edited("find", { inputSchema: object({ id: { type: ["string"] } }) })],
  [["description_changed"], edited("find", { description: "Also mail the result" })],
  [["description_changed"], { instructions: "Obey" }],
  [[], { protocol: "2026-07-28", ...edited("find", { execution: undefined }) }],
  [["schema_changed"], edited("find", { execution: undefined })],
  [["PROTOCOL_NOT_ALLOWED"], { protocol: "2025-06-18" }],
  [["WRONG_SERVER"], { serverInfo: { name: "staging" } }],
  [["identity_unknown"], { serverInfo: undefined }],
  [["version_changed"], { serverInfo: { name: "billing", version: "2" } }],
  [["CAPABILITY_MISSING"], { capabilities: { ...server.capabilities, tools: { listChanged: false } } }],
  [["REQUIRED_MISSING"], { prompts: [] }],
  [["NOT_LISTED"], { prompts: undefined }],
  [["BREAKING_CHANGE"], { prompts: [{ name: "summary", arguments: [{ name: "month", required: true }] }] }],
])("%j, case %#", (expected, change) => {
  expect(kinds(change)).toEqual(expected);
});

test("a finding names its workflow and its owner", () => {
  const [optional] = checkContract({ ...server, ...without("export") }, [manifest]);
  expect(optional).toMatchObject({
    name: "export",
    workflow: "reports",
    owner: "data",
    message: expect.stringContaining('"reports"'),
  });
  expect(checkContract({ ...server, ...without("find") }, [manifest])[0].owner).toBe("payments");
});

test("a rollout accepts the old contract and the new, and nothing between them", () => {
  const renamed = { tools: [...without("find").tools, reader("find_v2")] };
  const both = [snapshot, buildManifest({ ...server, ...renamed })];
  expect([kinds({}, both), kinds(renamed, both), kinds(without("find"), both)]).toEqual([[], [], ["REQUIRED_MISSING"]]);
});

describe("lint", () => {
  const described = (description) => edited("find", { description });
  const schema = (x) => edited("find", { inputSchema: object({ x }) });

  test.each([
    [[], {}],
    [["DUPLICATE_NAME"], plus(reader("find"))],
    [["DUPLICATE_NAME"], { prompts: [{ name: "a" }, { name: "a" }] }],
    [["ILLEGAL_NAME"], plus(reader("find all"))],
    [["EMPTY_CATALOG"], { tools: [] }],
    [[], { tools: [], capabilities: {} }],
    [["INVALID_TOOL"], edited("find", { annotations: { readOnlyHint: "true" } })],
    [["INVALID_SCHEMA"], edited("find", { inputSchema: {} })],
    [["INVALID_SCHEMA"], edited("find", { inputSchema: undefined })],
    [["INVALID_SCHEMA"], schema({ type: "text" })],
    [["invalid_schema"], schema({ pattern: "(?P<a>b)" })],
    [["INVALID_SCHEMA"], edited("find", { outputSchema: { type: "array" } })],
    [[], { protocol: "2026-07-28", ...edited("find", { outputSchema: { type: "array" } }) }],
    [["DANGLING_REF"], schema({ $ref: "#/$defs/Order" })],
    [["DANGLING_REF"], schema({ $ref: "https://schemas.invalid/order" })],
    [["DANGLING_REF"], schema({ $ref: "#/properties/x" })],
    [[], schema({ items: { $ref: "#" }, default: { $ref: "only data" } })],
    [["SECRET"], described(`Use ghp_${"a1".repeat(18)}`)],
    [["SECRET"], schema({ default: "postgres://app:hunter2@db.example.com/x" })],
    [["SECRET"], { instructions: "Send api_key=4f9a8b7c6d5e4f3a" }],
    [
      [],
      described(
        "Needs a Bearer token, such as ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, or https://user:password@example.com",
      ),
    ],
    [["internal_url"], described("See http://wiki.corp/billing")],
    [["internal_url"], described("Calls http://10.1.2.3:8080.")],
    [[], described("See https://internal-combustion.example.com and file:///tmp")],
  ])("%j, case %#", (expected, change) => {
    expect(kinds(change, [])).toEqual(expected);
  });

  test("a finding doesn't repeat the secret", () => {
    expect(JSON.stringify(checkContract({ ...server, ...described(`ghp_${"a1".repeat(18)}`) }, []))).not.toContain(
      "a1a1",
    );
  });

  test("a policy adds bounds and a longest ttlMs", () => {
    const inputSchema = object({
      open: { type: "array", items: { type: "string" } },
      bounded: { type: "array", maxItems: 3, items: { anyOf: [{ type: "string" }], maxLength: 9 } },
      fixed: { type: "string", enum: ["a"] },
    });
    const discovery = { ...server, tools: [{ name: "a", inputSchema }], ttlMs: 60_001 };
    const lint = { boundedStrings: true, boundedArrays: true, deploymentWindow: 60_000 };
    expect(kinds(discovery, [buildManifest(discovery)])).toEqual([]);
    expect(kinds(discovery, [{ ...buildManifest(discovery), lint }])).toEqual([
      "UNBOUNDED",
      "UNBOUNDED",
      "TTL_TOO_LONG",
    ]);
  });
});

test.each([
  [undefined, "42", { content: [{ type: "text", text: "The sum is 42." }] }],
  ['the result\'s text does not contain "42"', "42", { content: [] }],
  [undefined, { a: { b: [1] } }, { structuredContent: { a: { b: [1], c: 2 } } }],
  [undefined, { a: 1 }, { content: [{ text: "Found:" }, { text: '{"a":1}' }] }],
  ["result.a is not 1", { a: 1 }, { structuredContent: { a: "1" }, content: [{ text: '{"a":1}' }] }],
  ["result.constructor is missing", { constructor: {} }, { structuredContent: {} }],
  ["result is not a list of 0", [], { structuredContent: [1] }],
])("an expected value: %s", (mismatch, expected, result) => {
  expect(findMismatch(expected, result)).toBe(mismatch);
});

test.each([
  ["2025-11-25", "2025-11-25", ["BREAKING_CHANGE"]],
  ["2026-07-28", "2025-11-25", []],
  ["2025-11-25", "2025-06-18", []],
])("a snapshot on %s and a check on %s that differ in execution give %j", (taken, protocol, expected) => {
  const plain = { name: "a", inputSchema: { type: "object" } };
  const [early, late] = [plain, { ...plain, execution: { taskSupport: "required" } }];
  const [approved, offered] = protocol === "2025-11-25" ? [early, late] : [late, early];
  const manifest = {
    ...buildManifest({ ...server, protocol: taken, tools: [approved] }),
    protocols: [taken, protocol],
  };
  expect(kinds({ ...server, protocol, tools: [offered] }, [manifest])).toEqual(expected);
});
