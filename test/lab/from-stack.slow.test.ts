// `init --prometheus`, `calibrate` and `run`, with no edit between them, in a repository that holds no monitoring.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { firedrill } from "../support/cli.js";
import { has } from "../support/needs.js";
import { startAlertmanager, startPrometheus } from "../support/running-stack.js";
import { connectAgent } from "./agent.js";
import { freePort, urlOf } from "./programs.js";
import { SERVER_NAMES, startServer } from "./servers.js";
import { calibrateArguments, prometheusConfig, ruleGroup } from "./team.js";

const SCENARIOS = ["healthy", "server-down", "dependency-timeout", "required-tool-removed"];

/** Starts the stack, has it watch some traffic, runs `init`, and stops it again. */
async function initFromStack(name, lab, deployed, options) {
  const write = (file, value) => {
    writeFileSync(join(deployed, file), stringify(value));
    return join(deployed, file);
  };
  const pager = { name: "oncall", webhook_configs: [{ url: urlOf(await freePort(), "/hook") }] };
  const alertmanager = await startAlertmanager(write("am.yml", { route: { receiver: "oncall" }, receivers: [pager] }));
  const agent = await connectAgent(lab);
  let prometheus = { stop() {} };
  try {
    write("rules.yml", { groups: [ruleGroup(name)] });
    prometheus = await startPrometheus(
      write("prometheus.yml", {
        ...prometheusConfig(lab),
        global: { scrape_interval: "1s", evaluation_interval: "30s" },
        alerting: { alertmanagers: [{ static_configs: [{ targets: [alertmanager.address] }] }] },
      }),
    );
    let isWatched = false;
    const watched = prometheus.scraped(12).finally(() => (isWatched = true));
    for (; !isWatched; await sleep(250)) {
      await agent.client.callTool({ name: "opening_hours", arguments: {} });
      await fetch(`${lab.origin}/healthz`);
    }
    await watched;
    return await firedrill(["init", "--prometheus", prometheus.url, "--alertmanager", alertmanager.url], options);
  } finally {
    await Promise.all([agent.client.close(), prometheus.stop(), alertmanager.stop()]);
  }
}

describe.skipIf(!has.lab || !has.tools)("the lab", () => {
  const results = {};
  let root = "";
  const configOf = (name) => readFileSync(join(root, name, "firedrill.yaml"), "utf8");

  async function setUp(name) {
    const [cwd, deployed, port] = [join(root, name), join(root, `${name}-deployed`), await freePort()];
    for (const folder of [cwd, deployed]) mkdirSync(folder);
    const lab = await startServer(name, { ordersUrl: () => urlOf(port) });
    try {
      const options = { cwd, env: { TOKEN: await lab.token() } };
      const init = await initFromStack(name, lab, deployed, options);
      const drafted = init.code === 0 && parse(configOf(name));
      results[name] = { init, drafted, calibrated: await firedrill(calibrateArguments(lab, port), options) };
    } finally {
      await lab.stop();
    }
  }

  beforeAll(async () => {
    root = mkdtempSync(join(tmpdir(), "firedrill-lab-"));
    const all = SERVER_NAMES.map(setUp);
    await Promise.allSettled(all);
    await Promise.all(all);
  }, 600_000);

  afterAll(() => rmSync(root, { recursive: true }));

  describe.each(SERVER_NAMES)("from the running stack of %s", (name) => {
    test("init finds the job, and calibrate leaves no guess", () => {
      const { init, drafted, calibrated } = results[name];
      expect(init.code, init.stderr).toBe(0);
      expect(drafted).toMatchObject({
        prometheus: { job: "order-desk", version: 3 },
        replicas: 1,
        traffic: { guess: true, counted_by: "tool_calls_total" },
      });
      expect(calibrated.code, calibrated.stderr).toBe(0);
      expect(JSON.stringify(parse(configOf(name)))).not.toMatch(/guess|untried|left_out/);
    });

    test("run decides each scenario, with the stack gone", async () => {
      const { json } = await firedrill(["run", ...SCENARIOS, "--json"], { cwd: join(root, name) });
      const statusesOf = (scenario) => [
        ...new Set(json.scenarios.filter((one) => one.name === scenario).map((one) => one.status)),
      ];
      expect(SCENARIOS.map(statusesOf)).toEqual([["pass"], ["pass"], ["pass"], ["fail"]]);
    });
  });
});
