// A user's project, under a vitest of its own.
import { execFile, spawn } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { folderWith, ROOT } from "../support/cli.js";
import { alert, errorsOf, twoServers } from "../support/two-servers.js";

/** `.ci/installed` names a project that has the packed package, beside another release of vitest. */
const INSTALLED = process.env.FIREDRILL_INSTALLED;
const MODULES = join(INSTALLED ?? ROOT, "node_modules");
const VITEST = join(MODULES, "vitest/vitest.mjs");
const ENV = { PATH: process.env.PATH, NO_COLOR: "1", FIREDRILL_CACHE: process.env.FIREDRILL_CACHE };

const rules = (hold) =>
  `groups: [{name: g, rules: [{alert: Failing, expr: mcp_synthetic_ok == 0, for: ${hold}, labels: {severity: page}}]}]`;
const drill = (fault) => `{protocols: [2025-11-25], faults: [{fault: ${fault}}], expect: [{page: service}]}`;
const faultThat = (decision) => `export default { name: "mine", layer: "edge", arm: () => () => ${decision} };`;
const CONFIG = "{rules: [../deploy/*.yml], traffic: {rate: 6/m}}";
const suite = (options, more = "") => `import { testScenarios } from "mcp-firedrill/vitest";
${more}
testScenarios(${options});`;

/** The rules lie outside the project's root, as in a monorepo, and timers are fake from the start. */
function project(files) {
  const inApp = {
    "package.json": '{"type": "module"}',
    "vitest.config.js": `import { shardFiredrill, watchFiredrill } from "mcp-firedrill/vitest/config";
export default { plugins: [watchFiredrill(), shardFiredrill()], test: { setupFiles: ["setup.js"], server: { deps: { external: [/dist/] } } } };`,
    "setup.js": `import { vi } from "vitest"; vi.useFakeTimers();`,
    "firedrill.yaml": CONFIG,
    "drills/errors.yaml": drill("tool-error"),
    ...files,
  };
  const entries = Object.entries(inApp).map(([name, text]) => [join("app", name), text]);
  const app = join(folderWith({ "deploy/alerts.yml": rules("2m"), ...Object.fromEntries(entries) }), "app");
  mkdirSync(join(app, "node_modules"));
  symlinkSync(INSTALLED ? join(MODULES, "mcp-firedrill") : ROOT, join(app, "node_modules/mcp-firedrill"));
  symlinkSync(join(MODULES, "vitest"), join(app, "node_modules/vitest"));
  return app;
}

async function vitest(cwd, ...args) {
  const command = [VITEST, "run", "--reporter=json", "--reporter=default", "--outputFile.json=out.json", ...args];
  const { code, output } = await new Promise((resolve) => {
    const child = execFile(process.execPath, command, { cwd, env: ENV }, (_, stdout, stderr) =>
      resolve({ code: child.exitCode, output: stdout + stderr }),
    );
  });
  const tests = JSON.parse(readFileSync(join(cwd, "out.json"))).testResults.flatMap((file) => file.assertionResults);
  const ran = tests.flatMap(({ title, status }) =>
    /passed|failed/.test(status) ? `${title.split(" ")[0]} ${status}` : [],
  );
  return {
    code,
    output,
    ran,
    tests: Object.fromEntries(tests.map(({ title, status }) => [title.split(" ")[0], status])),
  };
}

test("each run is a test: a failure and an unknown fail, a known gap is skipped, and one filtered out never runs", async () => {
  const app = project({
    "firedrill.yaml": CONFIG.replace("{", "{baseline: baseline.yaml, "),
    "baseline.yaml": "gaps: {accepted: {reason: not yet}}",
    "drills/accepted.yaml": drill("tool-added"),
    "drills/missed.yaml": drill("tool-added"),
    "drills/unsure.yaml": drill("tool-added").replace("page", "ticket"),
    "../deploy/more.yml": `groups: [{name: m, rules: [{alert: Joined, expr: mcp_contract_match == 0 and on() kube_pod_info, labels: {severity: ticket}}]}]`,
    "a.test.js": suite(
      `{ scenarios: ["drills", inCode("filtered", () => process.kill(process.pid)), inCode("closure", () => hang)] }`,
      `const hang = ({ method }) => (method === "tools/call" ? { delay: Infinity } : undefined);
const inCode = (name, arm) =>
  ({ name, protocols: ["2025-11-25"], faults: [{ fault: { name, layer: "edge", arm } }], expect: [{ page: "service" }] });`,
    ),
  });
  const { code, output, tests } = await vitest(
    app,
    "-t",
    "errors|closure|accepted|missed|unsure",
    "--sequence.shuffle",
  );
  expect(tests).toEqual({
    errors: "passed",
    closure: "passed",
    accepted: "skipped",
    missed: "failed",
    unsure: "failed",
    filtered: "skipped",
  });
  expect(output).toContain("missed on 2025-11-25: the chain broke at the rule");
  expect(output).toContain("unsure on 2025-11-25: unknown");
  expect(output).toMatch(/❯ a\.test\.js:5:/);
  expect(output).toContain("Routes and owners were not tested");
  expect(code).toBe(1);
});

test("--shard runs each scenario and each other test once, and the merged report keeps every failure", async () => {
  const app = project({
    "drills/missed.yaml": drill("tool-added"),
    "more/expired.yaml": drill("token-expired"),
    "more/refused.yaml": drill("host-refused"),
    "a.test.js": suite(`{ scenarios: ["drills"] }`, `import { test } from "vitest"; test("plain", () => {});`),
    // The plugin can't see that this file has scenarios.
    "hidden.test.js": `import "./helper.js";`,
    "helper.js": suite(`{ scenarios: ["more"], part: "2/2" }`),
  });
  const shards = [];
  for (const shard of ["1/3", "2/3", "3/3"]) {
    const blob = ["--reporter=blob", `--outputFile.blob=blobs/${shard[0]}.json`];
    shards.push(await vitest(app, `--shard=${shard}`, ...blob));
  }
  const all = ["errors passed", "missed failed", "plain passed", "refused passed"];
  expect(shards.flatMap(({ ran }) => ran).sort()).toEqual(all);
  expect(shards.map(({ code }) => code)).toEqual([0, 1, 0]);
  const merged = await vitest(app, "--merge-reports=blobs");
  expect([merged.code, merged.ran.sort()]).toEqual([1, all]);
  expect((await vitest(app, "--shard=1/3", "no-such-file")).code).toBe(1);
});

test("a part that follows the shard is not divided again", async () => {
  const app = project({
    "drills/expired.yaml": drill("token-expired"),
    "a.test.js": suite(`{ scenarios: ["drills"], part: "2/2" }`),
  });
  expect((await vitest(app, "--shard=2/2")).ran).toEqual(["expired passed"]);
});

test("watch mode reruns after a change to a rule, the config, the scenarios or what a module imports, and only those tests", async () => {
  const app = project({
    "../deploy/alerts.yml": "groups: [",
    "drills.test.js": suite(`{ scenarios: ["drills"] }`),
    "f.mjs": `export { default } from "./inner.mjs";`,
    "inner.mjs": faultThat("({ answer: { status: 410 } })"),
    "other.test.js": `import { test } from "vitest"; test("other", () => {});`,
  });
  const child = spawn(process.execPath, [VITEST, "--watch", "--reporter=verbose"], { cwd: app, env: ENV });
  onTestFinished(() => child.kill());
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const nextRun = async () => {
    await vi.waitFor(() => expect(output).toMatch(/(Waiting|Watching) for file changes/), 90_000);
    const seen = output;
    output = "";
    return seen;
  };
  const after = (file, text) => {
    writeFileSync(join(app, file), text);
    return nextRun();
  };

  expect(await nextRun()).toMatch(/alerts\.yml:\d+/);
  const mended = await after("../deploy/alerts.yml", rules("20m"));
  expect(mended).toContain("Failing fired late");
  expect(mended).not.toContain("other");
  expect(await after("firedrill.yaml", CONFIG.replace("{", "{page: {within: 30m}, "))).toContain("Tests  1 passed");
  expect(await after("drills/new.yaml", drill("../f.mjs"))).toContain("Tests  2 passed");
  expect(await after("inner.mjs", faultThat("undefined"))).toContain("touched nothing");
});

test("each server of the config has a suite", async () => {
  const app = project({
    ...twoServers({ rules: [alert("Errors", errorsOf("by (job)", 'job="orders"'))] }),
    "a.test.js": suite(`{ scenarios: ["cases/errors.yaml"] }`),
  });
  const { code, output } = await vitest(app);
  expect(code).toBe(1);
  expect(output).toMatch(/1 failed \| 1 passed[\s\S]*FAIL .*firedrill billing > errors[\s\S]*watches another/);
});
