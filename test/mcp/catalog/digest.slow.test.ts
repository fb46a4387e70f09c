import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { canonical, digestOf } from "../../../src/mcp/catalog/digest.js";
import { assertInvariants, catalogs } from "../../../src/mcp/catalog/invariants/entry.js";
import { firedrill, folderWith } from "../../support/cli.js";
import { corpus, has } from "../../support/needs.js";
import { corpusJson } from "./support.js";

const sha = (text) => `sha256:${createHash("sha256").update(text).digest("hex")}`;
const tools = [
  { name: "b", inputSchema: { type: "object" }, icons: [], execution: { taskSupport: "optional" } },
  { name: "B", description: "Größe", inputSchema: null },
];
const DIGEST = sha(
  '[{"description":"Größe","inputSchema":null,"name":"B"},{"execution":{"taskSupport":"optional"},"inputSchema":{"type":"object"},"name":"b"}]',
);

test("it is the SHA-256 of the sorted, projected tools", () => {
  expect(digestOf(tools)).toBe(DIGEST);
  expect(
    digestOf([
      { name: "a", title: "y" },
      { name: "a", title: "x" },
    ]),
  ).toBe(sha('[{"name":"a","title":"x"},{"name":"a","title":"y"}]'));
});

test("a stateless revision has no execution, even for a catalog that was seen before", () => {
  const frozen = tools.map((tool) => Object.freeze({ ...tool }));
  expect(digestOf(frozen, "2025-11-25")).toBe(DIGEST);
  expect(digestOf(frozen, "2026-07-28")).toBe(digestOf(tools.map(({ execution: _, ...tool }) => tool)));
});

test("order, whitespace, number spelling and dropped fields never change it, and any kept field does", () =>
  assertInvariants(digestOf, { runs: 150 }));

test("page boundaries never change it", () => {
  fc.assert(
    fc.property(catalogs(4), fc.integer({ min: 1, max: 4 }), (all, size) => {
      const pages = all.flatMap((_, at) =>
        at % size ? [] : JSON.stringify({ tools: all.slice(at, at + size), nextCursor: `${at}` }),
      );
      expect(digestOf(pages.reverse().flatMap((page) => JSON.parse(page).tools))).toBe(digestOf(all));
    }),
    { seed: 1 },
  );
});

test.skipIf(!has.corpus)("it agrees with the test vectors of RFC 8785", () => {
  const names = readdirSync(corpus("jcs/input"));
  expect(names).toHaveLength(6);
  for (const name of names) {
    const [value, expected] = [corpusJson("jcs/input", name), readFileSync(corpus("jcs/output", name), "utf8")];
    expect(canonical(value)).toBe(expected);
    expect(digestOf([{ name: "a", inputSchema: value }])).toBe(sha(`[{"inputSchema":${expected},"name":"a"}]`));
  }
});

describe("the command", () => {
  const run = (content, ...flags) =>
    firedrill(["digest", join(folderWith({ "my tools.json": content }), "my tools.json"), ...flags]);

  test.each([
    ["a response", JSON.stringify({ jsonrpc: "2.0", id: 1, result: { tools, ttlMs: 0 } })],
    ["a result with a BOM and CRLF", `\ufeff${JSON.stringify({ tools }, null, 2).replaceAll("\n", "\r\n")}`],
    ["an array", JSON.stringify(tools)],
    [
      "a manifest",
      `format: 1\ntools:\n${[...tools, { name: "c", title: "C", class: "forbidden" }].map((it) => `- ${JSON.stringify(it)}\n`).join("")}`,
    ],
    [
      "a manifest with no format",
      JSON.stringify({ tools: [...tools, { name: "c", inputSchema: {}, class: "forbidden" }] }),
    ],
  ])("reads %s", async (_, content) => {
    const { code, json, stderr } = await run(content, "--json");
    expect([code, json, stderr]).toEqual([0, { projection: "v1", tools_digest: DIGEST }, ""]);
  });

  test("says which entries of a manifest it can't count", async () => {
    expect((await run("tools: [{ name: a, class: required }]")).stderr).toMatch(
      /no definition, so they were left out: a/,
    );
  });

  test("says when its input is only one page", async () => {
    const { stdout, stderr } = await firedrill(["digest", "-"], { input: JSON.stringify({ tools, nextCursor: "" }) });
    expect([stdout, stderr]).toEqual([`${DIGEST}\n`, expect.stringContaining("one page")]);
  });

  test.each([
    ['{"tools": [\n{"name": "a"},\n]}', /json:3:1: invalid JSON: value expected/],
    ['{"tools": [\n{"name": "a"},\n{"name": 7}]}', /json:3:10: tool 2: a tool needs a "name"/],
    ['[\n{"name": "a",\n"title": "\\ud83d"}]', /json:3:10: .*surrogate/],
    ['[\n{"name": "a", "inputSchema": 1e999}]', /json:2:30: .*not finite/],
    ['{"id": 1,\n"error": {"message": "No"}}', /json:2:10: this response is an error/],
    [`[{"name": "a", "title": ${"[".repeat(1e5)}${"]".repeat(1e5)}}]`, /json:1.*deeper than the limit/],
    ["format: 2\ntools: []", /json:1:1: .*format 1 only: upgrade/],
    ["// mine\n[]", /json:1:1: invalid JSON: invalid comment/],
    ["", /json:1:1: this is not a catalog/],
  ])("refuses malformed file %#", async (content, message) => {
    const { code, stderr } = await run(content);
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
    expect(stderr).not.toMatch(/\n\s+at /);
  });
});

test("diff exits 1 only for a breaking change, and shows its witness", async () => {
  const catalog = (required) =>
    JSON.stringify([{ name: "read", inputSchema: { type: "object", properties: { id: {} }, required } }]);
  const cwd = folderWith({ old: catalog([]), new: catalog(["id"]) });
  expect(await firedrill(["diff", "old", "new"], { cwd }).then(({ code, stdout }) => [code, stdout])).toEqual([
    1,
    "breaking  read inputSchema.id: argument now required\n          accepted before, rejected now: {}\n\n1 breaking, 0 review, 0 info.\n",
  ]);
  const { code, json } = await firedrill(["diff", "new", "old", "--json"], { cwd });
  expect([code, json.changes]).toMatchObject([0, [{ tool: "read", kind: "argument_now_optional", severity: "info" }]]);
});
