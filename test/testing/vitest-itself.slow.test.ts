// A user's project, under a vitest of its own.
import { execFile, spawn } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { folderWith, ROOT } from "../support/cli.js";
import { alert, errorsOf, twoServers } from "../support/two-servers.js";

const VITEST = join(ROOT, "node_modules/vitest/vitest.mjs");
const ENV = { PATH: process.env.PATH, NO_COLOR: "1" };

const rules = (hold) =>
  `groups: [{name: g, rules: [{alert: Failing, expr: mcp_synthetic_ok == 0, for: ${hold}, labels: {severity: page}}]}]`;
const drill = (fault) => `{protocols: [2025-11-25], faults: [{fault: ${fault}}], expect: [{page: service}]}`;
const CONFIG = "{rules: [../deploy/*.yml], traffic: {rate: 6/m}}";
const suite = (options, more = "") => `import { testScenarios } from "mcp-firedrill/vitest";
${more}
testScenarios(${options});`;

/** The rules lie outside the project's root, as in a monorepo, and timers are fake from the start. */
function project(files) {
  const inApp = {
    "package.json": '{"type": "module"}',
    "vitest.config.js": `import { watchFiredrill } from "mcp-firedrill/vitest/config";
export default { plugins: [watchFiredrill()], test: { setupFiles: ["setup.js"], server: { deps: { external: [/dist/] } } } };`,
    "setup.js": `import { vi } from "vitest"; vi.useFakeTimers();`,
    "firedrill.yaml": CONFIG,
    "drills/errors.yaml": drill("tool-error"),
    ...files,
  };
  const entries = Object.entries(inApp).map(([name, text]) => [join("app", name), text]);
  const app = join(folderWith({ "deploy/alerts.yml": rules("2m"), ...Object.fromEntries(entries) }), "app");
  mkdirSync(join(app, "node_modules"));
  symlinkSync(ROOT, join(app, "node_modules/mcp-firedrill"));
  symlinkSync(join(ROOT, "node_modules/vitest"), join(app, "node_modules/vitest"));
  return app;
}

async function vitest(cwd, ...args) {
  const command = [VITEST, "run", "--reporter=json", "--reporter=default", "--outputFile=out.json", ...args];
  const { code, output } = await new Promise((resolve) => {
    const child = execFile(process.execPath, command, { cwd, env: ENV }, (_, stdout, stderr) =>
      resolve({ code: child.exitCode, output: stdout + stderr }),
    );
  });
  const tests = JSON.parse(readFileSync(join(cwd, "out.json"))).testResults.flatMap((file) => file.assertionResults);
  return { code, output, tests: Object.fromEntries(tests.map(({ title, status }) => [title.split(" ")[0], status])) };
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

test("parts in separate files are shared out by --shard, each once", async () => {
  const app = project({
    "drills/expired.yaml": drill("token-expired"),
    "one.test.js": suite(`{ scenarios: ["drills"], part: "1/2" }`),
    "two.test.js": suite(`{ scenarios: ["drills"], part: "2/2" }`),
  });
  const shards = [await vitest(app, "--shard=1/2"), await vitest(app, "--shard=2/2")];
  expect(shards.map(({ tests }) => tests)).toEqual(
    expect.arrayContaining([{ errors: "passed" }, { expired: "passed" }]),
  );
});

test("watch mode reruns after a change to a rule, the config or the scenarios, and only those tests", async () => {
  const app = project({
    "../deploy/alerts.yml": "groups: [",
    "drills.test.js": suite(`{ scenarios: ["drills"] }`),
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
  expect(await after("drills/new.yaml", drill("token-expired"))).toContain("Tests  2 passed");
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
