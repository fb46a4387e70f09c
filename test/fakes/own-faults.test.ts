// What a scenario may say of a fault of its own, and what that puts on the wire.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { FaultErrors } from "../../fakes/custom/errors.js";
import { ABSENT, editAt, stepsOf } from "../../fakes/faults/edit-at.js";
import { createHttpServer } from "../../fakes/http-server.js";
import { startLiveFake } from "../../src/real/live-fake.js";
import { referenceConfig } from "../../src/setup/config/load.js";
import { loadScenarios } from "../../src/setup/scenario/library.js";
import { planRuns } from "../../src/setup/scenario/runs.js";
import { call, listening } from "../real/drill/support.js";
import { folderWith } from "../support/cli.js";

const config = referenceConfig();

/** The fault stands on line 2 of its file. */
function setupOf(fault, files = {}, more = "") {
  const folder = folderWith({
    "s.yaml": `faults:\n  - { at: 0s, fault: ${fault} }\nexpect: [quiet]\n${more}`,
    ...files,
  });
  const quick = { ...config, traffic: { ...config.traffic, latency: 0 } };
  return planRuns(loadScenarios([join(folder, "s.yaml")]), quick, 1)[0].setup;
}

async function served(fault, files) {
  const setup = setupOf(fault, files);
  const errors = new FaultErrors();
  const fake = startLiveFake({ ...setup, faults: setup.faults.map((one) => errors.watch(one)) });
  const url = `${await listening(createHttpServer(fake.send))}/mcp`;
  await new Promise((resolve) => setTimeout(resolve, 5));
  return { url, fake, errors };
}

const moduleOf = (arm, more = "") => ({
  "f.mjs": `export default { name: "mine", layer: "edge", ${more} arm: ${arm} };`,
});

describe("answer", () => {
  test("sends the status, the headers and the body", async () => {
    const { url } = await served("answer, layer: edge, status: 429, headers: { Retry-After: 30 }, body: { why: é }");
    const reply = await call(url);
    expect([reply.status, reply.headers.get("retry-after"), await reply.json()]).toEqual([429, "30", { why: "é" }]);
  });

  test.each([
    ["error: { code: -32603, message: no }", { error: { code: -32603, message: "no" } }],
    ["result: { content: [] }", { result: { resultType: "complete", content: [] } }],
  ])("%s answers the request's id", async (what, message) => {
    const { url } = await served(`answer, layer: handler, ${what}`);
    expect(await (await call(url)).json()).toEqual({ jsonrpc: "2.0", id: 1, ...message });
  });
});

describe("patch", () => {
  test("alters one reply, and not the fake's own copy", async () => {
    const { url } = await served(
      "patch, layer: http, times: 1, set: { /result/content/0/text: x }, remove: [/result/structuredContent], headers: { X-A: b }",
    );
    const [first, second] = [await call(url), await call(url)];
    const { result } = await first.json();
    expect([result.content[0].text, result.structuredContent, first.headers.get("x-a")]).toEqual(["x", undefined, "b"]);
    expect((await second.json()).result.structuredContent).toMatchObject({ status: "open" });
  });

  test.each([
    "set: { /result/contnt/0/text: x, /result/isError: true }",
    "remove: [/result/nothing], status: 500",
    "set: { /result/resultType: complete }",
    "status: 500, if_status: 401",
    "headers: { x-absent: null }",
    "request_headers: { x-absent: null }",
  ])("%s touches nothing", async (what) => {
    const { url, fake } = await served(`patch, layer: http, ${what}`);
    expect([(await call(url)).status, fake.touched()]).toEqual([200, [0]]);
  });

  const value = Object.freeze({ list: Object.freeze([{ name: "a", n: 1 }, { name: "b" }]), "a/b": 1 });
  test.each([
    ["/list/b/n", 2, { list: [value.list[0], { name: "b", n: 2 }] }],
    ["/list/*/n", undefined, { list: [{ name: "a" }, { name: "b" }] }],
    ["/list/0", undefined, { list: [{ name: "b" }] }],
    ["/list/-", null, { list: [...value.list, null] }],
    ["/a~1b", 2, { "a/b": 2 }],
  ])("the path %s", (path, to, change) => {
    expect(editAt(value, stepsOf(path), to)).toStrictEqual({ ...value, ...change });
  });

  test.each(["/list/2", "/list/c/n", "/list/-/n", "/none/n", "/__proto__/n", "/a~1b/n"])("%s leads nowhere", (path) => {
    expect(editAt(value, stepsOf(path), 1)).toBe(ABSENT);
  });
});

test.each([
  ["answer, body: garbage", 0],
  ["answer, error: { code: 1, message: no }", 0],
  ["patch, headers: { a: b }", 0],
  ["patch, request_headers: { a: b }", 0],
  ["answer, body: garbage, after: 1ms", 1],
  ["answer, status: 500", 1],
  ["patch, status: 500", 1],
])("at a fake's dependency, %s touches %d", async (what, touched) => {
  const { url, fake } = await served(`${what}, layer: dependency`);
  await call(url, "search_orders", { args: { customer: "C-42" } });
  expect(fake.touched()).toEqual([touched]);
});

test("a set-up shows a module as plain data", () => {
  const [fault] = structuredClone(
    setupOf("./f.mjs#other", { "f.mjs": moduleOf("() => {}")["f.mjs"].replace("default", "const other =") }),
  ).faults;
  const url = `${pathToFileURL(fault.module.place.file.replace("s.yaml", "f.mjs"))}#other`;
  expect(fault).toMatchObject({ name: "mine", module: { url } });
});

test.each([
  ["answer, status: 410", /layer is missing/],
  ["answer, layer: edge", /needs one of: status/],
  ["answer, layer: edge, body: a, result: {}", /both body and result/],
  ["answer, layer: edge, cut: true, status: 500", /both cut and status/],
  ["answer, layer: edge, status: 204, body: a", /body with a 204/],
  ["answer, layer: edge, status: 99", /status/],
  ['answer, layer: edge, headers: { a: "b\\r\\nc: d" }', /one line/],
  ["answer, layer: edge, headers: { Content-Length: 1 }", /follows from the body/],
  ["answer, layer: edge, headers: { a b: c }", /legal name/],
  ["answer, layer: handler, status: 503", /stdio doesn't have/, {}, "transport: stdio"],
  ["patch, layer: handler, headers: { a: b }", /stdio doesn't have/, {}, "transport: stdio"],
  ["patch, layer: edge", /needs one of: set/],
  ["patch, layer: edge, set: { result.content: 1 }", /a path starts at \/result/],
  ["patch, layer: edge, remove: [/result/tools/read_tiket]", /no tool named.*Did you mean "read_ticket"/s],
  ["patch, layer: edge, status: 500, request_headers: { a: b }", /an entry of its own/],
  ["server-error, with: {}", /unknown key "with"/],
  ["./gone.js", /no module at .*gone\.js/],
  ['"https://mcp.invalid/f.js"', /no module at/],
  ["./s.yaml", /s\.yaml is not a module/],
  ["./f.mjs", /failed to load: boom\n.*f\.mjs:2/, { "f.mjs": "\nthrow new Error('boom');" }],
  ["./f.mjs", /failed to load: Unexpected/, { "f.mjs": "export default {" }],
  ["./f.mjs", /`await` at the top level/, { "f.mjs": "await 1;" }],
  ["./f.mjs", /Install what it imports/, { "f.mjs": "import 'absent-package';" }],
  ["./f.mjs", /no default export.*f\.mjs#mine/s, { "f.mjs": "export const mine = 1;" }],
  ["./f.mjs#mien", /no export named "mien".*"mine"/s, { "f.mjs": "export const mine = 1;" }],
  ["./f.mjs", /"default" of f\.mjs is not a fault: expected an object/, { "f.mjs": "export default () => {};" }],
  ["./f.mjs", /not a fault: arm: expected a function/, moduleOf("1")],
  [
    "./f.cjs",
    /layer cannot be "edeg".*"edge"/s,
    { "f.cjs": "module.exports = { name: 'a', layer: 'edeg', arm() {} };" },
  ],
  ["./f.mjs", /acts at the edge layer/, moduleOf("() => {}"), "transport: stdio"],
])("%s is refused at its line: %s", (fault, message, files = {}, more = "") => {
  expect(() => setupOf(fault, files, more)).toThrow(/s\.yaml:2:/);
  expect(() => setupOf(fault, files, more)).toThrow(message);
});

test.each([
  ["() => { throw new Error('boom'); }", /boom\n.*f\.mjs:1/],
  ["async () => () => {}", /must return a function/],
  ["({ clock }) => { clock.after(0, () => { throw 'late'; }); return () => {}; }", /late/],
  ["() => async () => { throw 1; }", /cannot be async/],
  ["() => () => ({ status: 503 })", /bad decision.*"status"/],
  ["() => () => ({ delay: '5s' })", /delay: expected milliseconds/],
  ["() => () => ({ answer: { status: 503, body: 'down' } })", /use textReply/],
  ["() => () => ({ answer: { status: 5000 } })", /bad answer: status/],
  ["() => () => ({ result() {} })", /must return what is to be sent/],
  ["() => () => ({ result: () => ({ n: 1n }) })", /BigInt/],
  ["() => ({ request }) => ({ request: { ...request, headers: { a: '\\n' } } })", /request\.headers\.a: .*one line/],
  ["() => () => ({ reply: (reply) => ({ ...reply, headers: { a: '\\n' } }) })", /one line/],
])("the mistake in %s is told at the scenario's line, and is no failure of the call", async (arm, message) => {
  const { url, errors } = await served("./f.mjs", moduleOf(arm));
  expect((await (await call(url)).json()).result.content).toBeDefined();
  expect(() => errors.throwFirst()).toThrow(new RegExp(`s\\.yaml:2:\\d+: the fault "mine" threw: .*${message.source}`));
});
