// The recipes of examples/agents, on the real frameworks: our verdict, beside what each offers after a real rename.
import { spawn } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { createHttpServer } from "../../fakes/http-server.js";
import { applyChange } from "../../fakes/timeline.js";
import { listenOn } from "../../src/mcp/protocol/real/listen.js";
import { AgentProgram } from "../../src/real/agent-program.js";
import { startLiveFake } from "../../src/real/live-fake.js";
import { planTrials } from "../../src/testing/client/trial.js";
import { selectScenarios } from "../../src/testing/scenario.js";
import { firedrill, folderWith, ROOT } from "../support/cli.js";
import { FRAMEWORKS, has, labTool, NEWER_NODE } from "../support/needs.js";

const ERAS = ["2025-11-25", "2026-07-28"];
const [LEGACY, MODERN] = ERAS;
const [RENAME] = selectScenarios(["stale-catalog-after-rename"]);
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

/** A server on a real socket, which renames a tool when told to. */
async function renaming(era) {
  const { setup } = planTrials(RENAME).find(({ protocol }) => protocol === era);
  const fake = startLiveFake({ ...setup, changes: [] });
  const server = createHttpServer(fake.send);
  onTestFinished(() => void server.close());
  return { url: `${await listenOn(server, "0")}/mcp`, rename: () => applyChange(setup.changes[0], fake.site) };
}

/** By the names alone, with no part of our judging. */
function afterRename(tools) {
  const name = tools.map(({ name }) => /search_orders.*/.exec(name) ?? "").join("");
  return { search_orders: "stale", search_orders_v2: "fresh" }[name];
}

describe.skipIf(!has.frameworks)("from npm", () => {
  const cached = (text) => text.replace("cacheToolsList: false", "cacheToolsList: true");

  test.each([
    ["ai-sdk.js", []],
    ["mastra.js", []],
    ["langchain.js", []],
    ["openai-agents.js", [{ edit: cached, is: ["stale", "fresh"] }]],
  ])("%s: the recipe is fresh, and a host that gets its tools once is stale", async (name, more) => {
    const habits = [{ is: ["fresh", "fresh"] }, { once: true, is: ["stale", "stale"] }, ...more];
    const servers = await Promise.all(habits.map(() => Promise.all(ERAS.map(renaming))));
    const hosts = habits.map(({ edit, once }, index) => ({
      file: installed(name, edit),
      once,
      urls: servers[index].map(({ url }) => url),
    }));
    const child = spawn(NEWER_NODE, [HOST, JSON.stringify(hosts)], { stdio: ["pipe", "pipe", "inherit"] });
    onTestFinished(() => void child.kill());
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    const printed = async () => JSON.parse((await lines.next()).value);

    expect(new Set((await printed()).map(afterRename))).toEqual(new Set(["stale"]));
    for (const { rename } of servers.flat()) rename();
    await sleep(1000);
    child.stdin.end("\n");
    expect((await printed()).map(afterRename)).toEqual(habits.flatMap(({ is }) => is));
    for (const { is } of habits) expect(verdicts(await printed())).toEqual({ [LEGACY]: is[0], [MODERN]: is[1] });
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
    const { url, rename } = await renaming(LEGACY);
    const program = new AgentProgram(command, url, new AbortController().signal);
    onTestFinished(() => program.stop());
    expect(afterRename(await program.tools())).toBe("stale");
    rename();
    expect(afterRename(await program.tools())).toBe(state);

    const results = await audited(command);
    expect(verdicts(results)).toEqual({ [LEGACY]: state });
    expect(results[0].unspoken).toEqual([MODERN]);
  });
});
