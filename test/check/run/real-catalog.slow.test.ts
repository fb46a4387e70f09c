import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfig } from "../../../src/setup/config/load.js";
import { loadScenarios } from "../../../src/setup/scenario/library.js";
import { planRuns } from "../../../src/setup/scenario/runs.js";
import { runScenarios as run } from "../../../src/testing/run-scenarios.js";
import { firedrill, folderWith, ROOT } from "../../support/cli.js";
import { CORE } from "../../support/core.js";

const EVERYTHING = join(ROOT, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");

test("the core scenarios pass on a fake made from server-everything's catalog", { timeout: 240_000 }, async () => {
  const cwd = folderWith({ "firedrill.yaml": "server: manifest.yaml" });
  await firedrill(["snapshot", "-o", "manifest.yaml", "--timeout", "1m", "--", process.execPath, EVERYTHING], { cwd });
  const config = join(cwd, "firedrill.yaml");
  const { scenarios } = await run({ config, scenarios: CORE });
  // The server speaks no later revision, so each scenario runs once.
  expect(scenarios.map(({ name, protocol, status }) => `${name} ${protocol} ${status}`)).toEqual(
    CORE.map((name) => `${name} 2025-11-25 pass`),
  );
  const runs = planRuns(loadScenarios([]), loadConfig({ config }), 1);
  const { tools } = runs.find(({ plan }) => plan.name === "dependency-timeout").setup.world.server.release;
  expect(tools.map(({ definition }) => definition.name)).toContain("get-sum");
});

test("every shipped scenario can be planned for a server with one bare tool", { timeout: 60_000 }, () => {
  const cwd = folderWith({
    "firedrill.yaml": "server: tools.json",
    "tools.json": JSON.stringify([{ name: "ask", inputSchema: { type: "object" } }]),
  });
  const scenarios = loadScenarios([]);
  const runs = planRuns(scenarios, loadConfig({ config: join(cwd, "firedrill.yaml") }), 1);
  expect(new Set(runs.map(({ plan }) => plan.name)).size).toBe(scenarios.length);
});
