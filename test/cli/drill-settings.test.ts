import { join } from "node:path";
import { expect, test } from "vitest";
import { readDrillOptions } from "../../src/cli/drill-options.js";
import { filesIn } from "../real/drill/support.js";
import { firedrill } from "../support/cli.js";

// Reading the options sends no request.
const CONFIG = `protocols: [2025-11-25]
drill:
  scenarios: [expired-credentials, dependency-timeout]
  upstream: { url: "http://127.0.0.1:1/mcp", token_file: token, live_url: "http://127.0.0.1:1/healthz" }
  listen: 8080
  dependency: { url: "http://127.0.0.1:2", listen: 8081 }
  prometheus: { url: "http://127.0.0.1:3", token_file: token }
  alertmanager: http://127.0.0.1:4
  match: job=billing
  silence: true
  abort_if: queue > 9
  lead: 0
  call: get_order
  arguments: { id: "1" }
`;
const folder = (config = CONFIG) => filesIn({ "firedrill.yaml": config, token: "a-secret-token" });
const optionsOf = (flags = {}, config = CONFIG) =>
  readDrillOptions([], [], { config: join(folder(config), "firedrill.yaml"), ...flags });

test("the config gives every option, with its files beside it", async () => {
  const options = await optionsOf();
  expect(options).toMatchObject({
    scenarios: [{ name: "expired-credentials" }, { name: "dependency-timeout" }],
    target: { url: "http://127.0.0.1:1/mcp", call: { tool: "get_order", arguments: { id: "1" } } },
    ...{ listen: "8080", dependencyListen: "8081", silence: true, upTo: "route", lead: 0 },
  });
  expect(options.prometheus.headers()).toEqual({ authorization: "Bearer a-secret-token" });
});

test("the command line overrides it, but adds to its abort conditions", async () => {
  expect(await optionsOf({ silence: false, call: "other", abortIf: ["up == 0"] })).toMatchObject({
    silence: false,
    target: { call: { tool: "other", arguments: undefined } },
    abortIf: ["queue > 9", "up == 0"],
  });
});

test("its secrets don't follow to another address", async () => {
  const { target, prometheus } = await optionsOf({
    upstream: "http://127.0.0.1:5/mcp",
    prometheus: "http://127.0.0.1:6",
  });
  expect([target.token, target.health.live, prometheus.headers()]).toEqual([undefined, undefined, {}]);
});

test("--dependency never takes over the address that the config gives the server's clients", async () => {
  const dependency = "http://127.0.0.1:7/";
  expect(await optionsOf({ dependency })).toMatchObject({ dependency, listen: "8080", dependencyListen: "8081" });
  expect(await optionsOf({ dependency, listen: "9" })).toMatchObject({ listen: "9", dependencyListen: undefined });
  const without = CONFIG.replace(/ {2}dependency: .*\n/, "");
  expect(await optionsOf({ dependency }, without)).toMatchObject({ listen: "0", dependencyListen: undefined });
  expect(await optionsOf({ dependency, dependencyListen: "9" }, without)).toMatchObject({ listen: "8080" });
});

test("a scenario that shows two tools under one name, one after the other, can't be drilled", async () => {
  const cwd = filesIn({
    "firedrill.yaml": "server: desk.yaml\ndrill: { listen: 8080 }",
    "desk.yaml": "name: desk\ntools: [{ name: read, annotations: { readOnlyHint: true } }, { name: erase }]",
    "reused.yaml": `about: A name passes from a write to a read.
changes:
  - { at: 1m, deploy: { rename: { erase: v2 } } }
  - { at: 2m, deploy: { rename: { v2: erase, read: v2 } } }
expect: [{ page: service }]`,
  });
  expect((await firedrill(["list", "./reused.yaml"], { cwd })).stdout).toContain("gives v2 to another tool");
});

test.each([
  ["prometheus: http://me:hunter2@127.0.0.1:3", "holds a password"],
  ["prometheus: { url: 'http://127.0.0.1:3', token: hunter2 }", "token"],
  ["prometheus: { url: 'http://127.0.0.1:3', token_env: hunter2-x }", "name of an environment variable"],
  ["yes: true", "yes"],
  ["include_writes: true", "include_writes"],
])("it refuses %s", async (line, why) => {
  const { problems } = await optionsOf({}, `drill:\n  ${line}`).catch((error) => error);
  expect(problems).toMatchObject([{ line: 2, message: expect.stringContaining(why) }]);
  expect(JSON.stringify(problems)).not.toContain("hunter2");
});

test("`list` says what can be drilled on it, and why the rest can't", async () => {
  const { stdout } = await firedrill(["list", "--json"], { cwd: folder() });
  const why = Object.fromEntries(JSON.parse(stdout).scenarios.map(({ name, drill }) => [name, drill.obstacles.join()]));
  expect(why).toMatchObject({
    ...{ "expired-credentials": "", "dependency-timeout": "", "ghost-tool": "", "gateway-down": "" },
    "routing-headers-lost": "the scenario is for 2026-07-28, not 2025-11-25",
    "dependency-hangs-with-no-timeout": expect.stringContaining("dependency_timeout: none"),
    "server-down": expect.stringContaining('cannot make the change "stop"'),
    "partial-rollout": expect.stringContaining("some replicas"),
    "stale-catalog-after-rename": expect.stringContaining("your monitor's manifest"),
  });
  const alone = await firedrill(["list", "dependency-timeout"], { cwd: folder("drill: { listen: 8080 }") });
  expect(alone.stdout).toMatch(/No drill: .* needs --dependency.*0 can be drilled/s);
});
