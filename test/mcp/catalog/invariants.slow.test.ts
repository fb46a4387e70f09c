import { createHash } from "node:crypto";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  assertInvariants,
  checkInvariants,
  invariantsOf,
  propertyOf,
} from "../../../src/mcp/catalog/invariants/entry.js";
import { firedrill, folderWith, MAIN } from "../../support/cli.js";

const KEPT = ["name", "title", "description", "inputSchema", "outputSchema", "annotations", "execution"];
const same = (it) => it;

/** A digest written apart from ours, with a place for each mistake. */
function digestWith({
  fields = KEPT,
  scalar = same,
  items = same,
  keys = (all) => all.sort(),
  order = (all) => all.sort(),
} = {}) {
  const text = (value, depth = 0) => {
    if (Array.isArray(value)) return `[${items(value.map((item) => text(item, depth + 1)))}]`;
    if (typeof value !== "object" || value === null) return JSON.stringify(scalar(value));
    const names = keys(
      Object.keys(value).filter((key) => depth > 0 || fields.includes(key)),
      depth,
    );
    return `{${names.map((key) => `${JSON.stringify(key)}:${text(value[key], depth + 1)}`)}}`;
  };
  return (tools) =>
    createHash("sha256")
      .update(order(tools.map((tool) => text(tool))).join())
      .digest("hex");
}
const on = (type, fold) => ({ scalar: (value) => (typeof value === type ? fold(value) : value) });
const failures = async (digest, options) =>
  (await checkInvariants(digest, { runs: 3, ...options })).filter(({ status }) => status === "fail");

test("another sound digest passes, unless ours is demanded", async () => {
  await assertInvariants(digestWith());
  await expect(assertInvariants(digestWith(), { exact: true, runs: 1 })).rejects.toThrow(/exact.*\n.*Expected sha256:/);
});

test.each([
  ["names only", "kept-fields", { fields: ["name"] }],
  ["unsorted tools", "tool-order", { order: same }],
  ["the first 100 tools", "tool-set", { order: (all) => all.sort().slice(0, 100) }],
  ["a shallow key sort", "key-order", { keys: (all, depth) => (depth === 0 ? all.sort() : all) }],
  ["a key sort five deep", "key-order", { keys: (all, depth) => (depth < 5 ? all.sort() : all) }],
  ...KEPT.map((lost) => [`no ${lost}`, "kept-fields", { fields: KEPT.filter((field) => field !== lost) }]),
  ...["icons", "_meta"].map((extra) => [`${extra} too`, "dropped-fields", { fields: [...KEPT, extra] }]),
  ["_meta dropped at any depth", "kept-fields", { keys: (all) => all.filter((key) => key !== "_meta").sort() }],
  ["sorted arrays", "array-order", { items: (all) => all.sort() }],
  ["arrays as sets", "array-order", { items: (all) => [...new Set(all)] }],
  ["lower case", "distinct-strings", on("string", (it) => it.toLowerCase())],
  ["trimming", "distinct-strings", on("string", (it) => it.trim())],
  ["NFC", "distinct-strings", on("string", (it) => it.normalize())],
  ["Latin-1", "distinct-strings", on("string", (it) => Buffer.from(it, "latin1").toString("hex"))],
  ["rounding", "distinct-numbers", on("number", (it) => Number(it.toPrecision(15)))],
  ["numbers as strings", "distinct-types", on("number", String)],
])("%s is caught by %s", async (_, name, mistake) => {
  const digest = digestWith(mistake);
  const { counterexample } = (await failures(digest)).find((result) => result.name === name);
  expect(counterexample.inputs.map((input) => digest(JSON.parse(input).tools))).toEqual(counterexample.digests);
});

const argumentsOf = (tool) => Object.values(tool.inputSchema.properties ?? {});
const inArguments = (spoil) => (tool) => argumentsOf(tool).forEach(spoil);

test.each([
  ["no $schema", "kept-fields", (tool) => delete tool.inputSchema.$schema],
  ["no additionalProperties", "kept-fields", (tool) => delete tool.inputSchema.additionalProperties],
  ["no descriptions of arguments", "kept-fields", inArguments((it) => delete it.description)],
  ["no defaults of arguments", "kept-fields", inArguments((it) => delete it.default)],
  ["no title among the hints", "kept-fields", (tool) => delete tool.annotations?.title],
  [
    "no false hint",
    "kept-fields",
    (tool) => tool.annotations?.destructiveHint || delete tool.annotations?.destructiveHint,
  ],
  ["no taskSupport", "kept-fields", (tool) => delete tool.execution?.taskSupport],
  ["sorted enums of arguments", "array-order", inArguments((it) => it.enum?.sort())],
  ["sorted required results", "array-order", (tool) => tool.outputSchema?.required?.sort()],
  ["names folded", "distinct-strings", (tool) => Object.assign(tool, { name: tool.name.replaceAll("-", "_") })],
  [
    "arguments in their given order",
    "key-order",
    (tool) => Object.assign(tool.inputSchema, { order: Object.keys(tool.inputSchema.properties ?? {}) }),
  ],
])("a digest that knows schemas, with %s, is caught by %s", async (_, name, spoil) => {
  const digest = (tools) => {
    tools.forEach(spoil);
    return digestWith()(tools);
  };
  expect((await failures(digest, { runs: 1 })).map((result) => result.name)).toEqual([name]);
});

test.each(KEPT)("a digest without %s has one failure, which gives the fields that make it pass", async (lost) => {
  const fields = KEPT.filter((field) => field !== lost);
  const digest = digestWith({ fields });
  expect(await failures(digest, { exact: true })).toMatchObject([{ name: "kept-fields", ignored: [lost], fields }]);
  expect(await failures(digest, { fields })).toEqual([]);
});

test("a field that is kept in part isn't called ignored, and a missing one hides no other mistake", async () => {
  const inPart = (tools) =>
    digestWith()(tools.map((tool) => ({ ...tool, inputSchema: tool.inputSchema.properties ?? 0 })));
  expect((await failures(inPart)).flatMap(({ ignored = [] }) => ignored)).toEqual([]);
  const twoMistakes = digestWith({ fields: KEPT.slice(0, -1), order: same });
  expect((await failures(twoMistakes)).map(({ name }) => name)).toEqual(["tool-order", "kept-fields"]);
  const fields = ["name", "inputSchema", "icons"];
  expect((await failures(digestWith({ fields }))).at(-1).fields).toEqual(fields);
});

test.each([
  ["is constant", () => "a", ["repeatable"]],
  ["is random", () => String(Math.random()), []],
])("a digest that %s fails once, and earns no other pass", async (_, digest, passed) => {
  const results = await checkInvariants(digest, { runs: 1 });
  expect(results.filter(({ status }) => status === "fail")).toHaveLength(1);
  expect(results.filter(({ status }) => status === "pass").map(({ name }) => name)).toEqual(passed);
});

test("a generated counterexample is shrunk, and its seed repeats it", async () => {
  const digest = digestWith(on("number", (it) => Math.max(it, -1000)));
  const found = await failures(digest, { runs: 200, seed: 5 });
  const { counterexample } = found.find(({ name }) => name === "distinct-numbers");
  expect(counterexample.seed).toBe(5);
  expect(JSON.parse(counterexample.inputs[0]).tools).toHaveLength(1);
  expect(counterexample.inputs[0].length).toBeLessThan(130);
  expect(await failures(digest, { runs: 200, seed: 5 })).toEqual(found);
});

test.each([[["name"]], [["name", "description"]], [["inputSchema", "icons", "_meta"]]])(
  "%j may be the projection",
  async (fields) => {
    expect(await failures(digestWith({ fields }), { fields })).toEqual([]);
    expect((await failures(digestWith(), { fields })).map(({ name }) => name)).toContain("dropped-fields");
  },
);

test("a function that throws or returns nothing fails, and each invariant is a property", async () => {
  for (const digest of [() => undefined, () => JSON.parse("")])
    expect(await failures(digest)).toHaveLength(invariantsOf().length);
  const order = invariantsOf().find(({ name }) => name === "tool-order");
  await fc.assert(propertyOf(order, digestWith()), { seed: 1 });
  await expect(fc.assert(propertyOf(order, digestWith({ order: same })), { seed: 1 })).rejects.toThrow();
});

describe("the command", () => {
  test("ours passes, and so does the package's entry point", async () => {
    const { code, json, stderr } = await firedrill(["invariants", "--exact", "--json"]);
    expect(stderr).toContain("mcp-firedrill's own digest");
    expect([code, json.invariants.map(({ status }) => status)]).toEqual([0, Array(13).fill("pass")]);
    const entry = await import("mcp-firedrill/invariants");
    await entry.assertInvariants(entry.digestOf, { runs: 1 });
  });

  test("a program that hashes its input as it comes fails, with the inputs and the seed", async () => {
    const { code, stdout } = await firedrill([
      "invariants",
      "--fields",
      "name,description",
      "--seed",
      "9",
      "--",
      "cksum",
    ]);
    expect(code).toBe(1);
    expect(stdout).toMatch(/pass {2}repeatable.*\nfail {2}tool-order.*\n.*\(seed 9\):\n +\{"tools":\[\{"name":"a"/);
    expect(stdout).toMatch(/fail {2}whitespace.*fail {2}number-spelling.*pass {2}kept-fields/s);
  });

  test("a pipeline that fails on some inputs has no digest for them, and its stderr is shown", async () => {
    const script = `text=$(cat); case $text in *default*|"}") echo "cannot parse" >&2;; *) echo "$text";; esac | cksum`;
    const { code, stdout } = await firedrill(["invariants", "--", "sh", "-c", script]);
    expect(code).toBe(1);
    expect(stdout).toMatch(/fail {2}number-spelling.*\n.*a step of it failed\n +Its stderr: cannot parse/);
  });

  test("a missing field is shown with the --fields to use", async () => {
    const script = `sed 's/,"title":"[^"]*"}]/}]/' | cksum; echo note >&2`;
    const { stdout } = await firedrill(["invariants", "--fields", "name,title", "--", "sh", "-c", script]);
    expect(stdout).toMatch(
      /ignores title\. If that is meant, use --fields name,description,inputSchema.*Its stderr: note/s,
    );
  });

  test.each([
    [["--", "sh", "-c", "echo 'bad filter' >&2 | cksum"], /ignores its input.*\nIts stderr: bad filter/],
    [["--", "sh", "-c", "grep description | cksum"], /no digest for a catalog of one tool.*a step of it failed/],
    [["--", process.execPath, "-e", "console.error('oh')"], /printed nothing\nIts stderr: oh/],
    [["--", join("no", "such", "program")], /ENOENT/],
    [["--", process.execPath, "-e", ""], /printed nothing/],
    [["--", process.execPath, MAIN, "digest", "missing.json"], /code 2\n.*missing.json/],
    [["--timeout", "200ms", "--", process.execPath, "-e", "setTimeout(() => {}, 6e4)"], /no answer within 200ms/],
    [["--fields", "name", "descripton"], /Did you mean "description"/],
    [["--"], /no command after --/],
    [["--seed", "x"], /whole number/],
  ])("%j is bad usage", async (args, message) => {
    const { code, stderr } = await firedrill(["invariants", ...args], { cwd: folderWith() });
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});
