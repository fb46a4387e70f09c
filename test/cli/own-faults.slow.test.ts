// Both kinds of a user's own fault, through each command that plays a scenario.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, command } from "../real/drill/support.js";
import { firedrill, folderWith } from "../support/cli.js";

const MODULE = `export default { name: "mine", layer: "edge", arm: ({ options }) => ({ method }) => {
  if (options.throws) throw new Error("boom");
  return method === options.method ? { answer: { status: 410 } } : undefined;
} };`;
const KINDS = [
  ["in YAML", (method) => `answer, layer: edge, status: 410, method: ${method}`],
  ["in a module", (method) => `../faults/mine.mjs, with: { method: ${method} }`],
];
const THROWS = "../faults/mine.mjs, with: { throws: true }";

const drill = (fault, expects = "{ page: service }") =>
  `faults:\n  - { fault: ${fault} }\nprotocols: [2026-07-28]\nexpect: [${expects}]`;
const project = (fault, { hold = "2m", expects } = {}) => ({
  cwd: folderWith({
    "firedrill.yaml": "{ rules: [alerts.yml], scenarios: [drills], traffic: { rate: 6/m } }",
    "alerts.yml": `groups:\n  - name: g\n    rules:\n      - alert: Failing\n        expr: mcp_synthetic_ok == 0\n        for: ${hold}\n        labels: { severity: page }\n`,
    "drills/gone.yaml": drill(fault, expects),
    "faults/mine.mjs": MODULE,
  }),
});

async function serving(fault) {
  const server = command(["serve", "drills/gone.yaml"], project(`${fault}, at: 0s`));
  return { ...server, url: (await server.says(/http:\S+/))[0] };
}

describe.each(KINDS)("a fault %s", (_, on) => {
  const fault = on("tools/call");

  test("run passes, and fails a control whose fault touches nothing", async () => {
    expect((await firedrill(["run"], project(fault))).code).toBe(0);
    const idle = await firedrill(["run"], project(on("no/such"), { expects: "quiet" }));
    expect(idle).toMatchObject({ code: 1, stdout: expect.stringContaining("touched nothing") });
  });

  test("mutate kills mutants with it, and none with one that touches nothing", async () => {
    const { stdout } = await firedrill(["mutate", "--json"], project(fault));
    expect(stdout).toMatch(/"killed"/);
    expect((await firedrill(["mutate"], project(on("no/such")))).code).not.toBe(0);
  });

  test.each([
    ["tools/call", 410, /^$/],
    ["no/such", 200, /gone\.yaml:2:\d+: the fault "\w+" touched nothing/],
  ])("serve, with it on %s", async (method, status, said) => {
    const { url, child, done } = await serving(on(method));
    expect((await call(url)).status).toBe(status);
    child.kill("SIGTERM");
    expect((await done).stderr).toMatch(said);
  });
});

test("fix closes the gaps of both kinds, and not that of a fault which touches nothing", async () => {
  const [inYaml, inModule] = KINDS.map(([, on]) => on);
  const late = project(inYaml("tools/call"), { hold: "30m" });
  writeFileSync(join(late.cwd, "drills/mine.yaml"), drill(inModule("tools/call")));
  writeFileSync(join(late.cwd, "drills/idle.yaml"), drill(inModule("no/such")));
  expect((await firedrill(["fix", "--write"], late)).code).toBe(1);
  const { scenarios } = (await firedrill(["run", "--json"], late)).json;
  expect(scenarios.map(({ name, status }) => `${name} ${status}`)).toEqual(["gone pass", "idle fail", "mine pass"]);
});

const THREW = {
  code: 2,
  stderr: expect.stringMatching(/gone\.yaml:2:\d+: the fault "mine" threw: boom\n.*mine\.mjs:2/),
};

test.each(["run", "mutate", "fix"])("%s stops at a module that throws", async (name) => {
  expect(await firedrill([name], project(THROWS))).toMatchObject(THREW);
});

test("serve stops at a module that throws", async () => {
  const { url, done } = await serving(THROWS);
  await call(url).catch(() => {});
  expect(await done).toMatchObject(THREW);
});

test("a run follows an edit of what the module imports", async () => {
  const options = project("../faults/outer.mjs, with: { method: tools/call }");
  const inner = join(options.cwd, "faults/mine.mjs");
  writeFileSync(join(options.cwd, "faults/outer.mjs"), 'export { default } from "./mine.mjs";');
  expect((await firedrill(["run"], options)).code).toBe(0);
  writeFileSync(inner, readFileSync(inner, "utf8").replace("method === options.method", "false"));
  expect((await firedrill(["run"], options)).stdout).toContain("touched nothing");
});

test("the examples pass, and listing scenarios runs no module", async () => {
  expect((await firedrill(["run", "examples/faults"])).code).toBe(0);
  const options = project("../faults/mine.mjs");
  writeFileSync(join(options.cwd, "faults/mine.mjs"), "process.exit(9);");
  expect((await firedrill(["list", "drills"], options)).code).toBe(0);
});
