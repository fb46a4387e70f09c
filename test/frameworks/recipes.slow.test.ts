// The recipes of examples/agents, on the real frameworks: our verdict, beside what each offers after a real rename.
import { execFile } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { createHttpServer } from "../../fakes/http-server.js";
import { applyChange } from "../../fakes/timeline.js";
import { listenOn } from "../../src/mcp/protocol/real/listen.js";
import { AgentProgram } from "../../src/real/agent-program.js";
import { startLiveFake } from "../../src/real/live-fake.js";
import { planTrials } from "../../src/testing/client/trial.js";
import { selectScenarios } from "../../src/testing/scenario.js";
import { firedrill, folderWith, ROOT } from "../support/cli.js";
import { FRAMEWORKS, has, labTool, NEWER_NODE } from "../support/needs.js";

const [LEGACY, MODERN] = ["2025-11-25", "2026-07-28"];
const HOST = join(import.meta.dirname, "host.js");
/** No framework may report anywhere. */
const OFFLINE = {
  MASTRA_TELEMETRY_DISABLED: "1",
  OPENAI_AGENTS_DISABLE_TRACING: "1",
  LANGSMITH_TRACING: "false",
  LANGCHAIN_TRACING_V2: "false",
  OTEL_SDK_DISABLED: "true",
};
beforeEach(() => {
  for (const [name, value] of Object.entries(OFFLINE)) vi.stubEnv(name, value);
});

/** A copy of the recipe, beside the frameworks. */
function installed(name, edit = (text) => text) {
  const text = edit(readFileSync(join(ROOT, "examples/agents", name), "utf8"));
  const folder = folderWith({ [name]: text, "package.json": '{"type": "module"}' });
  symlinkSync(FRAMEWORKS, join(folder, "node_modules"));
  return join(folder, name);
}

async function checked(...args) {
  return JSON.parse((await promisify(execFile)(NEWER_NODE, [HOST, "check", ...args])).stdout);
}

const audited = async (command) => (await firedrill(["audit", "--json", "--", ...command])).json.scenarios;

/** For each era that was tried: `fresh` if every scenario converged, and `stale` if both that signal a change failed so. */
function verdicts(results) {
  const of = (era) => {
    const all = results.filter(({ protocol }) => protocol === era).map(({ status, verdict }) => `${status} ${verdict}`);
    if (all.length === 6 && all.every((one) => one === "pass converged")) return "fresh";
    return all[1] === "fail stale" && all[2] === "fail stale" ? "stale" : all.join();
  };
  return Object.fromEntries(results.map(({ protocol }) => [protocol, of(protocol)]));
}

/** The same by the names that it prints after a rename over real sockets, with no part of our judging. */
async function afterRename(command, protocols) {
  const [scenario] = selectScenarios(["stale-catalog-after-rename"]);
  const trials = planTrials(scenario).filter(({ protocol }) => protocols.includes(protocol));
  const outcomes = trials.map(async ({ protocol, setup }) => {
    const fake = startLiveFake({ ...setup, changes: [] });
    const server = createHttpServer(fake.send);
    const program = new AgentProgram(command, `${await listenOn(server, "0")}/mcp`, new AbortController().signal);
    const offered = async () => (await program.tools()).map(({ name }) => /search_orders.*/.exec(name) ?? "").join("");
    try {
      expect(await offered()).toBe("search_orders");
      applyChange(setup.changes[0], fake.site);
      await sleep(1000);
      return [protocol, { search_orders: "stale", search_orders_v2: "fresh" }[await offered()]];
    } finally {
      await program.stop();
      server.close();
    }
  });
  return Object.fromEntries(await Promise.all(outcomes));
}

describe.skipIf(!has.frameworks)("from npm", () => {
  const serving = (...args) => [NEWER_NODE, HOST, "serve", ...args];

  describe.each(["ai-sdk.js", "mastra.js", "langchain.js", "openai-agents.js"])("%s", (name) => {
    test.each([
      ["the recipe", [], "fresh"],
      ["a host that gets its tools once", ["once"], "stale"],
    ])("%s", async (_, habit, state) => {
      const args = [installed(name), ...habit];
      const [results, real] = await Promise.all([checked(...args), afterRename(serving(...args), [LEGACY, MODERN])]);
      expect(real).toEqual({ [LEGACY]: state, [MODERN]: state });
      expect(verdicts(results)).toEqual(real);
    });
  });

  test("OpenAI Agents with a cached list is stale on one era only, by adapter and as a program", async () => {
    const cached = installed("openai-agents.js", (text) =>
      text.replace("cacheToolsList: false", "cacheToolsList: true"),
    );
    const real = await afterRename(serving(cached), [LEGACY, MODERN]);
    expect(real).toEqual({ [LEGACY]: "stale", [MODERN]: "fresh" });
    expect(verdicts(await checked(cached))).toEqual(real);
    expect(verdicts(await audited(serving(cached)))).toEqual(real);
  });
});

describe.skipIf(!has.lab)("Python's mcp", () => {
  const once = (text) =>
    text
      .replace('"tools": await list_tools(session)', '"tools": tools')
      .replace("        while await", "        tools = await list_tools(session)\n$&");

  test.each([
    ["the recipe", undefined, "fresh"],
    ["a host that gets its tools once", once, "stale"],
  ])("%s", async (_, edit, state) => {
    const command = [labTool("python"), installed("agent.py", edit)];
    const [results, real] = await Promise.all([audited(command), afterRename(command, [LEGACY])]);
    expect(real).toEqual({ [LEGACY]: state });
    expect(verdicts(results)).toEqual(real);
    expect(results[0].unspoken).toEqual([MODERN]);
  });
});
