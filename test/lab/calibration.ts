// `init`, `calibrate` and `run`, with no edit between them, against real Prometheus on the lab's real counts.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { firedrill } from "../support/cli.js";
import { FAULTS } from "./faults.js";
import { freePort, urlOf } from "./programs.js";
import { SERVER_NAMES, startServer } from "./servers.js";
import { ALERTS, calibrateArguments, prometheusConfig, ruleGroup } from "./team.js";
import { BEFORE, DURING, reallyFiring } from "./verdicts.js";

const CASES = Object.keys(FAULTS);

/** The lab cuts a hang-up's 90 seconds short, and only the faults that it times take as long as they say. */
const alertsFor = (name, what) =>
  Object.keys(ALERTS[name]).filter((alert) => alert !== "ToolsSlow" || FAULTS[what].lasts);

function scenarioOf(name, what) {
  const { model } = FAULTS[what];
  const isFaulty = Object.keys(model).length > 0;
  const told = (alert) => ({ page: "service", alert, within: `${DURING}m` });
  return {
    name: `case-${CASES.indexOf(what)}`,
    agents: [{ sdk: "v1", reconnect: false }],
    traffic: "12/m",
    duration: `${BEFORE + DURING + 1}m`,
    ...model,
    server: { protocols: ["2025-11-25"], ...model.server },
    expect: isFaulty ? alertsFor(name, what).map(told) : ["quiet"],
  };
}

/** `rounds` has what each server counted under each fault, by the time that these tests start. */
export function testCalibration(rounds) {
  const results = {};
  let root = "";

  async function calibrate(name) {
    const [cwd, port] = [join(root, name), await freePort()];
    const lab = await startServer(name, { ordersUrl: () => urlOf(port) });
    try {
      mkdirSync(join(cwd, "cases"), { recursive: true });
      writeFileSync(join(cwd, "rules.yml"), stringify({ groups: [ruleGroup(name)] }));
      writeFileSync(join(cwd, "prometheus.yml"), stringify(prometheusConfig(lab)));
      const options = { cwd, env: { TOKEN: await lab.token() } };
      // One team starts from its rules alone, and the other from a scrape of a server that has had no call.
      const sample = name === "express" ? ["--sample", lab.metricsUrls.server] : [];
      await firedrill(["init", "--yes", ...sample], options);
      const calibrated = await firedrill(calibrateArguments(lab, port), options);
      const checked = await firedrill([...calibrateArguments(lab, port), "--check"], options);
      Object.assign(results[name], { calibrated, checked });
    } finally {
      await lab.stop();
    }
  }

  async function run(name) {
    const cwd = join(root, name);
    for (const scenario of CASES.map((what) => scenarioOf(name, what)))
      writeFileSync(join(cwd, "cases", `${scenario.name}.yaml`), stringify(scenario));
    results[name].run = await firedrill(["run", "cases", "--json"], { cwd });
    const played = CASES.map((what) => ({ ...rounds[name][what], isRestart: FAULTS[what].model.changes?.[0].restart }));
    results[name].firing = await reallyFiring(name, rounds[name].healthy, played);
  }

  beforeAll(async () => {
    root = mkdtempSync(join(tmpdir(), "firedrill-lab-"));
    for (const name of SERVER_NAMES) results[name] = {};
    const real = SERVER_NAMES.map(calibrate);
    await Promise.allSettled(real);
    await Promise.all(real);
    await Promise.all(SERVER_NAMES.map(run));
  }, 600_000);

  afterAll(() => rmSync(root, { recursive: true }));

  describe.each(SERVER_NAMES)("%s", (name) => {
    test("no family is left a guess, and --check agrees", () => {
      const { calibrated, checked } = results[name];
      expect(calibrated.code, calibrated.stderr).toBe(0);
      const { metrics, prometheus } = parse(readFileSync(join(root, name, "firedrill.yaml"), "utf8"));
      expect(JSON.stringify([metrics, prometheus])).not.toMatch(/guess|untried/);
      expect(checked.code, checked.stdout).toBe(0);
    });

    test("each alert fires in some case, but for one that sees less than it seems to", () => {
      const silent = Object.keys(ALERTS[name]).filter((alert) => !results[name].firing.flat().includes(alert));
      expect(silent).toEqual([{ express: "NoRequests", fastmcp: "Service5xx" }[name]]);
    });

    test.each(CASES)("%s gets Prometheus's verdict", (what) => {
      const scenario = scenarioOf(name, what);
      const firing = results[name].firing[CASES.indexOf(what)].filter((one) => alertsFor(name, what).includes(one));
      const holds = (one) => (one === "quiet" ? firing.length === 0 : firing.includes(one.alert));
      const { expectations } = results[name].run.json.scenarios.find((one) => one.name === scenario.name);
      const verdicts = (statusOf) => scenario.expect.map((one, i) => `${one.alert ?? one}: ${statusOf(one, i)}`);
      expect(verdicts((_, i) => expectations[i].status)).toEqual(verdicts((one) => (holds(one) ? "pass" : "fail")));
    });
  });
}
