import fc from "fast-check";
import { expect, test } from "vitest";
import { readCatalog } from "../../../src/mcp/catalog/catalog-file.js";
import { digestOf } from "../../../src/mcp/catalog/digest.js";
import { catalogs } from "../../../src/mcp/catalog/invariants/generators.js";
import { approvedDefinitions, discoveryDigests } from "../../../src/mcp/catalog/manifest.js";
import { parseManifest } from "../../../src/mcp/catalog/manifest-file.js";
import { manifestText } from "../../../src/mcp/catalog/manifest-text.js";
import { corpus, has } from "../../support/needs.js";
import { catalogNames, object } from "./support.js";

const source = (text) => ({ file: "m.yaml", text });
const tool = (name, more) => ({
  name,
  description: `Does ${name}`,
  inputSchema: object({ id: { type: "string" } }),
  ...more,
});
const server = {
  protocol: "2025-11-25",
  serverInfo: { name: "billing", version: "1.10" },
  capabilities: { tools: {}, prompts: {}, resources: {} },
  instructions: "Line one.\nLine two.",
  tools: [tool("b"), tool("a"), tool("c")],
  prompts: [{ name: "p" }],
  resources: [{ uri: "file:///r", name: "r", size: 1 }],
  templates: [],
};
const reread = (tools) =>
  digestOf(approvedDefinitions(parseManifest(source(manifestText({ ...server, tools }))).tools));

test("any catalog keeps its digest through a manifest", () => {
  fc.assert(
    fc.property(catalogs(), (tools) => reread(tools) === digestOf(tools)),
    { seed: 1, numRuns: 150 },
  );
  const awkward = JSON.parse(
    '{"__proto__": 1, "<<": {"a": 1}, "on": "no", "1": "1e3", "t": " a\\n\\n b \\n", "r": "a\\r\\nb", "s": "\\n \\n"}',
  );
  expect(reread([tool("a", { annotations: awkward })])).toBe(digestOf([tool("a", { annotations: awkward })]));
});

test("so does any text, as a key or a value", () => {
  const piece = fc.constantFrom(
    "a",
    " ",
    "\n",
    "\r",
    "\t",
    "#",
    ":",
    "-",
    "---",
    "<<",
    "'",
    '"',
    "\\",
    "\u2028",
    "\u0085",
    "\ufeff",
    "\0",
    "1",
    "~",
  );
  fc.assert(
    fc.property(fc.string({ unit: piece }), (text) => {
      const tools = [tool(text, { description: text, annotations: { [text]: { list: [text] } } })];
      return reread(tools) === digestOf(tools);
    }),
    { seed: 1, numRuns: 400 },
  );
});

test.skipIf(!has.corpus)("so does each real one", () => {
  for (const name of catalogNames()) {
    const { tools } = readCatalog(corpus("catalogs", name));
    expect(reread(tools), name).toBe(digestOf(tools));
  }
});

test("the order of tools and keys doesn't show, and a second snapshot changes nothing", () => {
  const text = manifestText(server);
  const reversed = server.tools.map((it) => ({
    ...it,
    inputSchema: Object.fromEntries(Object.entries(it.inputSchema).reverse()),
  }));
  expect(manifestText({ ...server, tools: reversed.reverse() })).toBe(text);
  expect(manifestText(server, source(text))).toBe(text);
});

test("each list has a digest of its own", () => {
  const [before, after] = [server, { ...server, prompts: [{ name: "q" }] }].map(discoveryDigests);
  expect(Object.keys(before).filter((list) => before[list] !== after[list])).toEqual(["prompts"]);
});

const EDITED = `# Reviewed by payments
# each quarter
format: 1
environment: production # not staging
owners:
  # Ask in the channel
  service: payments
protocols: [2025-11-25, 2026-07-28] # until March
lint: { deploymentWindow: 10m }
synthetic: { tool: a, arguments: { id: "1" }, expect: ok }
tools:
  # Checkout needs it
  - name: b
    class: optional # degrades gracefully
    workflow: reports
    description: Old words # was vetted
    inputSchema:
      type: object
      properties:
        # Soon to go
        legacy: { type: string }
  - { name: a, owner: search } # the main one
  # Never in production
  - name: c
    class: forbidden
  - name: gone # still needed
    description: No longer listed
  # Only a hint
  - name: hint
    class: informational
# The end
`;

test("a snapshot keeps all that a person added", () => {
  const text = manifestText(server, source(EDITED));
  for (const comment of EDITED.match(/#.*/g)) expect(text.split(comment)).toHaveLength(2);
  expect(text).toMatch(/# Checkout needs it\n {2}- name: b\n {4}class: optional # degrades gracefully\n/);
  expect(parseManifest(source(text))).toMatchObject({
    environment: "production",
    server: { name: "billing", version: "1.10" },
    owners: { service: "payments" },
    protocols: ["2025-11-25", "2026-07-28"],
    lint: { deploymentWindow: 600_000 },
    synthetic: { tool: "a", arguments: { id: "1" }, expect: "ok" },
  });
  expect(parseManifest(source(text)).tools).toEqual([
    { name: "a", class: "required", owner: "search", definition: tool("a") },
    { name: "b", class: "optional", workflow: "reports", definition: tool("b") },
    { name: "c", class: "forbidden" },
    { name: "gone", class: "required" },
  ]);
  expect(manifestText(server, source(text))).toBe(text);
  expect(manifestText(server, source(EDITED.replaceAll("\n", "\r\n")))).toBe(text);
});

test("only a person approves a tool that can change data, however many snapshots are taken", () => {
  const reader = (name) => tool(name, { annotations: { readOnlyHint: true } });
  const unapprovedAfter = (...catalogs) => {
    const text = catalogs.reduce((old, tools) => manifestText({ ...server, tools }, old && source(old)), undefined);
    return parseManifest(source(text)).tools.flatMap(({ name, approved }) => (approved === false ? name : []));
  };
  const grown = [tool("a"), tool("b"), reader("c")];
  expect(unapprovedAfter(grown, grown)).toEqual([]);
  expect(unapprovedAfter([tool("a")], grown, grown)).toEqual(["b"]);
  expect(unapprovedAfter([reader("a")], [tool("a")], [tool("a")])).toEqual(["a"]);
  expect(unapprovedAfter([reader("a")], [], [tool("a")])).toEqual(["a"]);
  expect(unapprovedAfter([reader("a")], [], [reader("a")])).toEqual([]);
});

test.each([
  ["tools:\n  - name: a\n    class: requird", /m.yaml:3:5: .*\n.*"required"/],
  ["tools:\n  - name: a\n    clas: optional", /m.yaml:3:5: unknown key "clas"\n.*"class"/],
  ["tools:\n  - name: a\n  - name: a", /m.yaml:3:5: tool "a" is listed twice/],
  ["protocols: [2025-11-26]", /m.yaml:1:13: .*\n.*"2025-11-25"/],
  ["synthetic: { tool: a }\ntools: [{ name: a, class: forbidden }]", /m.yaml:1:14: the synthetic call needs "a"/],
  ["format: 2\nnovelty: 1", /^m.yaml:1:1: .*upgrade mcp-firedrill$/],
  ["tools: &a [{ name: a, inputSchema: *a }]", /m.yaml:1/],
  ["# nothing", /m.yaml:1.*not a manifest.*\n.*snapshot/],
])("%j is refused", (text, message) => {
  expect(() => parseManifest(source(text))).toThrow(message);
});
