import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseYaml } from "../../src/base/document.js";
import { loadConfig, parseConfig } from "../../src/setup/config/load.js";
import { loadScenarios, parseScenario, shippedScenarioNames } from "../../src/setup/scenario/library.js";
import { planRuns } from "../../src/setup/scenario/runs.js";
import { resolveSelection } from "../../src/setup/scenario/selection.js";
import { folderWith } from "../support/cli.js";
import { CORE } from "../support/core.js";

const OWN = "metrics: { calls_total: { count: handler } }\n";
const configOf = (text) => parseConfig({ file: "firedrill.yaml", text }, { rules: ["rules.yml"] });
const namesOf = (config, named = []) => resolveSelection(named, config).scenarios.map(({ name }) => name);

describe("a run that names no scenario", { timeout: 60_000 }, () => {
  test.each(["", `${OWN}skip: []`])("plays the whole library under %j", (text) => {
    expect(namesOf(configOf(text))).toEqual(shippedScenarioNames());
  });

  test("with a team's own metrics, leaves out what is about the reference monitoring", () => {
    const names = namesOf(configOf(OWN));
    expect(names).toEqual(
      expect.arrayContaining([...CORE, "server-down", "fast-burn", "wrong-audience", "quiet-hour"]),
    );
    const ours = ["exit-at-start", "secrets-in-refusals", "monitor-dies", "slow-burn", "a-few-slow-calls"];
    expect(ours.filter((name) => names.includes(name))).toEqual([]);
    expect(namesOf(configOf(OWN), ours)).toEqual(ours);
  });

  test("keeps a scenario that the team has pinned", () => {
    expect(namesOf(configOf(`${OWN}alerts: { slow-burn: Burn }`))).toContain("slow-burn");
  });

  test("follows `scenarios` and `skip`, and counts what it left out", () => {
    const folder = folderWith({
      "firedrill.yaml": `${OWN}scenarios: [drills, healthy, wrong-audience, wrong-issuer]\nskip: [oauth]`,
      "drills/mine.yaml": "expect: [quiet]",
    });
    const config = loadConfig({ config: join(folder, "firedrill.yaml") });
    expect(namesOf(config)).toEqual(["mine", "healthy"]);
    expect([...resolveSelection([], config).skipped]).toEqual([["oauth", 2]]);
  });

  test("refuses a typo in `skip`", () => {
    expect(() => namesOf(configOf("skip:\n  - oautth"))).toThrow(/firedrill.yaml:2:.*"oautth".*"oauth"/s);
  });
});

describe("a team's load", () => {
  const ratesOf = (scenarios, text) => {
    const [{ setup }] = planRuns(scenarios, configOf(text), 1);
    return [setup.world.rate, ...setup.changes.flatMap(({ rate }) => rate ?? [])];
  };

  test.each([
    ["flapping-outage", "", [0.5]],
    ["flapping-outage", OWN, [2]],
    ["flapping-outage", "traffic: { rate: 6/m }", [0.1]],
    ["fast-burn-at-low-traffic", "traffic: { rate: 50/s }", [0.1]],
    ["quiet-hour", "traffic: { rate: 50/s }", [50, 0, 50]],
    ["traffic-surge", "traffic: { rate: 1/s }", [1, 2, 5, 10, 20, 35, 50]],
  ])("%s under %j runs at %j a second", (name, text, rates) => {
    expect(ratesOf(loadScenarios([name]), text)).toEqual(rates);
  });

  test("a team's own scenario keeps the rate that it names", () => {
    const scenario = parseScenario(parseYaml({ file: "a.yaml", text: "traffic: 30/m\nexpect: [quiet]" }), "a.yaml");
    expect(ratesOf([scenario], "traffic: { rate: 50/s }")).toEqual([0.5]);
  });
});
