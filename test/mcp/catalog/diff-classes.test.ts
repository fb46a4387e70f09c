import { expect, test } from "vitest";
import { diffFromManifest } from "../../../src/mcp/catalog/diff-classes.js";
import { parseManifest } from "../../../src/mcp/catalog/manifest-file.js";
import { firedrill, folderWith } from "../../support/cli.js";

const reader = (name, more) => ({
  name,
  inputSchema: { type: "object" },
  annotations: { readOnlyHint: true },
  ...more,
});
const writer = (name) => ({ name, inputSchema: { type: "object" } });
const stricter = (name) => reader(name, { inputSchema: { type: "object", required: ["id"] } });
const manifestOf = (tools) => parseManifest({ file: "m.json", text: JSON.stringify({ format: 1, tools }) });
const gist = (changes) => changes.map(({ severity, kind }) => `${severity} ${kind}`).join(", ");
const BAN = { name: "delete_*", class: "forbidden" };

test.each([
  ["a forbidden tool", [BAN], [reader("delete_all")], "breaking forbidden_present"],
  ["a ban over an entry", [BAN, reader("delete_a")], [reader("delete_a")], "breaking forbidden_present"],
  ["a ban that nothing breaks", [BAN], [], ""],
  ["a required tool gone", [reader("a")], [], "breaking tool_removed"],
  ["a bare required tool gone", [{ name: "a" }], [], "breaking tool_removed"],
  ["a bare optional tool gone", [{ name: "a", class: "optional" }], [], "review tool_removed"],
  ["a bare entry met", [{ name: "a" }], [writer("a")], ""],
  ["a bare entry met twice", [{ name: "a" }], [writer("a"), reader("a")], "breaking duplicate_name"],
  [
    "a bare entry not approved to write",
    [{ name: "a", class: "informational", approved: false }],
    [writer("a")],
    "review tool_added",
  ],
  ["an informational tool gone", [reader("a", { class: "informational" })], [], "info tool_removed"],
  ["an optional tool broken", [reader("a", { class: "optional" })], [stricter("a")], "review argument_now_required"],
  [
    "an informational tool that now writes",
    [reader("a", { class: "informational" })],
    [writer("a")],
    expect.stringMatching(/^breaking annotation_changed/),
  ],
])("%s", (_, entries, tools, expected) => {
  expect(gist(diffFromManifest(manifestOf(entries), { tools }))).toEqual(expected);
});

test("a bare entry that both manifests have is no change", () => {
  const manifest = manifestOf([{ name: "a" }]);
  expect(diffFromManifest(manifest, { tools: [], manifest })).toEqual([]);
});

test("the command gathers identical lines, and fails on review only if asked", async () => {
  const old = JSON.stringify({ format: 1, tools: ["a", "b"].map((name) => ({ name, class: "optional" })) });
  const cwd = folderWith({ old, new: "[]" });
  expect(await firedrill(["diff", "old", "new"], { cwd })).toMatchObject({
    code: 0,
    stdout: "review    2 tools: tool removed (the tool is optional)\n          a, b\n\n0 breaking, 2 review, 0 info.\n",
  });
  expect((await firedrill(["diff", "old", "new", "--fail-on", "review"], { cwd })).code).toBe(1);
});
